package com.example.tts;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import org.tensorflow.lite.Interpreter;
import org.tensorflow.lite.Tensor;

/** Speaks English with a TFLite export. Use it from one thread, and not from the main one. */
public final class Voice implements AutoCloseable {
  /** Opens a file of the export. */
  public interface Folder {
    InputStream open(String name) throws IOException;
  }

  /** Takes each chunk of mono samples, which are between -1 and 1. It returns false to stop. */
  public interface Listener {
    boolean onSamples(float[] samples);
  }

  private static final String SIGNATURE = "serving_default";
  private static final int CHUNK_FRAMES = 64;
  private static final String[] DIGITS = "zero one two three four five six seven eight nine".split(" ");
  private static final Pattern ITEM = Pattern.compile("[a-z]+(?:'[a-z]+)*|[^\\s'\"“”\\-]");

  public final int sampleRate;
  public final List<String> speakers;

  private final JSONObject manifest, rules;
  private final List<String> symbols, marks;
  private final Map<String, String> lexicon = new HashMap<>();
  private final Interpreter acoustic, vocoder;

  public Voice(Folder folder) throws IOException, JSONException {
    manifest = new JSONObject(new String(read(folder, "voice.json"), StandardCharsets.UTF_8));
    rules = manifest.optJSONObject("rules");
    require(manifest.optInt("format") == 1 && manifest.optString("runtime").equals("tflite"),
        "The export must be made with --format tflite, and without --fixed-shapes.");
    require(!manifest.isNull("acoustic") && !manifest.isNull("vocoder"),
        "The export must have an acoustic model and a vocoder.");
    require(rules != null && rules.getString("words").equals("lexicon") && !rules.isNull("lexicon"),
        "The export must have an English lexicon.");
    require(manifest.getJSONObject("speaker_embeddings").length() == 0,
        "The export must not take speaker embeddings.");
    sampleRate = manifest.getInt("sample_rate");
    speakers = strings(manifest.getJSONArray("speakers"));
    symbols = strings(manifest.getJSONArray("symbols"));
    marks = strings(rules.getJSONArray("punctuation_order"));
    String entries = new String(read(folder, rules.getString("lexicon")), StandardCharsets.UTF_8);
    for (String line : entries.split("\n")) {
      String[] fields = line.trim().split("\t");
      lexicon.put(fields[0], fields[1]);
    }
    acoustic = load(folder, "acoustic");
    vocoder = load(folder, "vocoder");
  }

  /** Streams a text's audio, and returns the characters that it could not say. Speed 1 is normal. */
  public Set<String> speak(String text, String speaker, float speed, Listener listener) throws JSONException {
    require(speakers.contains(speaker), "There is no speaker " + speaker + ". Choose from " + speakers + ".");
    require(speed >= 0.25 && speed <= 4, "The speed is " + speed + ". Give one from 0.25 to 4.");
    Set<String> skipped = new LinkedHashSet<>();
    double pause = 0;
    for (String paragraph : text.split("\n\\s*\n")) {
      for (String sentence : paragraph.split("(?<=[.!?][\"'”’)]{0,2})\\s+")) {
        List<int[]> parts = toIds(sentence, skipped);
        for (int[] ids : parts) {
          if (pause > 0 && !listener.onSamples(new float[(int) Math.round(pause / speed * sampleRate)])) return skipped;
          if (!stream(ids, speakers.indexOf(speaker), speed, listener)) return skipped;
          pause = 0;
        }
        if (!parts.isEmpty()) pause = rules.getDouble("sentence_pause");
      }
      if (pause > 0) pause = rules.getDouble("paragraph_pause");
    }
    return skipped;
  }

  /** Returns the ids of a sentence, in several parts if it is longer than the model allows. */
  List<int[]> toIds(String sentence, Set<String> skipped) throws JSONException {
    String plain = Normalizer.normalize(sentence, Normalizer.Form.NFKD).toLowerCase(Locale.ROOT)
        .replaceAll("[\\p{M}\\p{Cf}]", "").replaceAll("[‘’]", "'")
        .replaceAll("(?<=[0-9])\\.(?=[0-9])", " point ");
    for (int digit = 0; digit < 10; digit++) plain = plain.replace("" + digit, " " + DIGITS[digit] + " ");
    List<int[]> parts = new ArrayList<>();
    // Each word is followed by a space, which the strongest mark after it replaces.
    List<String> tokens = new ArrayList<>();
    for (Matcher items = ITEM.matcher(plain); items.find(); ) {
      String item = items.group(), mark = rules.getJSONObject("punctuation").optString(item);
      int last = tokens.size() - 1;
      if (item.charAt(0) >= 'a' && item.charAt(0) <= 'z') {
        // A word that the lexicon lacks is spelled out, from the entries "a." to "z.".
        String entries = lexicon.containsKey(item) ? item : item.replaceAll("'*([a-z])", "$1. ");
        for (String entry : entries.split(" ")) {
          List<String> sounds = Arrays.asList(lexicon.get(entry).split(" "));
          if (!tokens.isEmpty() && tokens.size() + sounds.size() + 3 > rules.getInt("max_tokens")) {
            parts.add(encode(tokens));
            tokens = new ArrayList<>();
          }
          tokens.addAll(sounds);
          tokens.add(rules.getString("space"));
        }
      } else if (mark.isEmpty()) {
        skipped.add(item);
      } else if (last >= 0 && marks.indexOf(mark) > marks.indexOf(tokens.get(last))) {
        tokens.set(last, mark);
      }
    }
    if (!tokens.isEmpty()) parts.add(encode(tokens));
    return parts;
  }

  private int[] encode(List<String> tokens) throws JSONException {
    if (!marks.contains(tokens.get(tokens.size() - 1))) tokens.remove(tokens.size() - 1);
    tokens.add(0, rules.getString("start"));
    tokens.add(rules.getString("end"));
    return tokens.stream().mapToInt(symbols::indexOf).toArray();
  }

  /** Runs the acoustic model once, and the vocoder on overlapping windows of its frames. */
  private boolean stream(int[] ids, int speaker, float speed, Listener listener) throws JSONException {
    Map<String, Object> values = new HashMap<>();
    values.put("ids", new int[][] {ids});
    values.put("speaker", new int[] {speaker});
    values.put("speed", new float[] {speed});
    values.put("seed", new int[] {0});
    run(acoustic, "acoustic", values);

    int hop = manifest.getJSONObject("features").getInt("hop");
    int bands = manifest.getJSONObject("features").getInt("bands");
    float[] flat = output(acoustic, "mel");
    int count = flat.length / bands, context = manifest.getJSONObject("vocoder").getInt("context_frames");
    boolean hasF0 = manifest.getJSONObject("acoustic").getJSONObject("outputs").has("f0");
    float[] f0 = hasF0 ? output(acoustic, "f0") : new float[count], phase = new float[count];
    float[][] mel = new float[count][], noise = new float[count][hop];
    // Noise and phase are made for the whole sentence, so that overlapping windows agree.
    Random random = new Random(0);
    double turns = 0;
    for (int frame = 0; frame < count; frame++) {
      mel[frame] = Arrays.copyOfRange(flat, frame * bands, (frame + 1) * bands);
      for (int i = 0; i < hop; i++) noise[frame][i] = (float) random.nextGaussian();
      phase[frame] = (float) turns;
      turns = (turns + (double) f0[frame] * hop / sampleRate) % 1;
    }

    for (int start = 0; start < count; start += CHUNK_FRAMES) {
      int end = Math.min(start + CHUNK_FRAMES, count);
      int left = Math.max(start - context, 0), right = Math.min(end + context, count);
      values.put("mel", new float[][][] {Arrays.copyOfRange(mel, left, right)});
      values.put("noise", new float[][][] {Arrays.copyOfRange(noise, left, right)});
      values.put("f0", new float[][] {Arrays.copyOfRange(f0, left, right)});
      values.put("phase", new float[][] {Arrays.copyOfRange(phase, left, right)});
      run(vocoder, "vocoder", values);
      float[] samples = Arrays.copyOfRange(output(vocoder, "audio"), (start - left) * hop, (end - left) * hop);
      for (int i = 0; i < samples.length; i++) samples[i] = Math.max(-1, Math.min(1, samples[i]));
      if (!listener.onSamples(samples)) return false;
    }
    return true;
  }

  /** Gives a graph those values that it takes. LiteRT resizes each input to its array's shape. */
  private void run(Interpreter graph, String part, Map<String, Object> values) throws JSONException {
    JSONObject controls = manifest.getJSONObject(part).getJSONObject("controls");
    Map<String, Object> inputs = new HashMap<>();
    for (String name : graph.getSignatureInputs(SIGNATURE)) {
      require(values.containsKey(name) || controls.has(name), "This class cannot supply the input " + name + ".");
      inputs.put(name, values.containsKey(name)
          ? values.get(name) : new float[] {(float) controls.getJSONObject(name).getDouble("default")});
    }
    graph.runSignature(inputs, new HashMap<>(), SIGNATURE);
  }

  private static float[] output(Interpreter graph, String name) {
    Tensor tensor = graph.getOutputTensorFromSignature(name, SIGNATURE);
    // shape() and numElements() are refreshed only when an input is resized. After two sentences
    // with equally many tokens, they would still give the first one's length.
    float[] values = new float[tensor.numBytes() / Float.BYTES];
    tensor.asReadOnlyBuffer().asFloatBuffer().get(values);
    return values;
  }

  @Override
  public void close() {
    acoustic.close();
    vocoder.close();
  }

  private Interpreter load(Folder folder, String part) throws IOException, JSONException {
    byte[] model = read(folder, manifest.getJSONObject(part).getString("file"));
    return new Interpreter(ByteBuffer.allocateDirect(model.length).order(ByteOrder.nativeOrder()).put(model));
  }

  private static byte[] read(Folder folder, String name) throws IOException {
    try (InputStream file = folder.open(name)) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] block = new byte[1 << 16];
      for (int size; (size = file.read(block)) >= 0; ) bytes.write(block, 0, size);
      return bytes.toByteArray();
    }
  }

  private static List<String> strings(JSONArray array) throws JSONException {
    List<String> items = new ArrayList<>();
    for (int i = 0; i < array.length(); i++) items.add(array.getString(i));
    return Collections.unmodifiableList(items);
  }

  private static void require(boolean condition, String message) {
    if (!condition) throw new IllegalArgumentException(message);
  }
}
