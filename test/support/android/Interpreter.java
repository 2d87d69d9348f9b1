package org.tensorflow.lite;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Map;
import org.json.JSONException;
import org.json.JSONObject;

/** A stand-in for LiteRT's class, which is built for Android only. The test runs its graphs. */
public final class Interpreter implements AutoCloseable {
  public static final BufferedReader FROM_TEST = new BufferedReader(new InputStreamReader(System.in));

  private final Object handle;
  private JSONObject results;

  public Interpreter(ByteBuffer model) {
    if (!model.isDirect() || model.order() != ByteOrder.nativeOrder()) {
      throw new IllegalArgumentException("LiteRT needs a direct buffer in native order.");
    }
    // LiteRT reads the whole capacity, wherever the position is.
    byte[] bytes = new byte[model.capacity()];
    model.duplicate().clear().get(bytes);
    handle = ask(Map.of("load", Base64.getEncoder().encodeToString(bytes))).opt("handle");
  }

  public String[] getSignatureInputs(String signature) {
    return ask(Map.of("handle", handle, "signature", signature)).optString("names").split(" ");
  }

  public void runSignature(Map<String, Object> inputs, Map<String, Object> outputs, String signature) {
    JSONObject types = new JSONObject();
    try {
      for (String name : inputs.keySet()) types.put(name, inputs.get(name).getClass().getSimpleName());
    } catch (JSONException error) {
      throw new IllegalStateException(error);
    }
    results = ask(Map.of("handle", handle, "signature", signature, "inputs", inputs, "types", types));
  }

  public Tensor getOutputTensorFromSignature(String name, String signature) {
    if (!results.has(name)) throw new IllegalArgumentException("There is no output " + name + ".");
    return new Tensor(Base64.getDecoder().decode(results.optString(name)));
  }

  @Override
  public void close() {}

  private static JSONObject ask(Map<String, Object> request) {
    System.out.println(new JSONObject(request));
    try {
      return new JSONObject(FROM_TEST.readLine());
    } catch (IOException | JSONException error) {
      throw new IllegalStateException(error);
    }
  }
}
