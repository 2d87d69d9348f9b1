package com.example.tts;

import java.io.File;
import java.io.FileInputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.json.JSONObject;
import org.tensorflow.lite.Interpreter;

/** Uses the example's Voice as the test asks, with one line of JSON for each request and answer. */
public final class App {
  private static Voice voice;

  public static void main(String[] arguments) throws Exception {
    for (String line; (line = Interpreter.FROM_TEST.readLine()) != null; ) {
      try {
        System.out.println(new JSONObject(Map.of("result", answer(new JSONObject(line)))));
      } catch (IllegalArgumentException error) {
        System.out.println(new JSONObject(Map.of("error", error.getMessage())));
      }
    }
  }

  private static Object answer(JSONObject request) throws Exception {
    if (request.has("folder")) {
      voice = new Voice(name -> new FileInputStream(new File(request.optString("folder"), name)));
      return voice.speakers;
    }
    if (request.has("noise")) {
      return DoubleStream.generate(new Random(0)::nextGaussian).limit(request.getInt("noise")).toArray();
    }
    if (request.has("sentence")) {
      Set<String> skipped = new LinkedHashSet<>();
      return List.of(voice.toIds(request.getString("sentence"), skipped), skipped);
    }
    List<float[]> chunks = new ArrayList<>();
    voice.speak(request.getString("text"), request.getString("speaker"), (float) request.optDouble("speed", 1),
        samples -> chunks.add(samples) && chunks.size() != request.optInt("stop_after"));
    return chunks;
  }
}
