package org.tensorflow.lite;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A stand-in for LiteRT's interface. It leaves out shape() and numElements(), which can be stale. */
public record Tensor(byte[] bytes) {
  public int numBytes() {
    return bytes.length;
  }

  public ByteBuffer asReadOnlyBuffer() {
    return ByteBuffer.wrap(bytes).asReadOnlyBuffer().order(ByteOrder.nativeOrder());
  }
}
