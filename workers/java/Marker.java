package mumt;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Copies a class file, with its methods marked. Chapter 4 of the JVM's specification has the format. */
final class Marker {
  private static final int LARGEST = 0xFFFF;
  private static final int NEW_CONSTANTS = 6;

  private final ByteBuffer in;
  private final ByteArrayOutputStream copy = new ByteArrayOutputStream();
  private final DataOutputStream out = new DataOutputStream(copy);
  private final String[] texts;
  private final String className;

  private Marker(String className, byte[] file) {
    this.className = className;
    in = ByteBuffer.wrap(file);
    texts = new String[in.getChar(8)];
  }

  /** What is too large for marks stays as it is. */
  static byte[] mark(String className, byte[] file) throws IOException {
    Marker marker = new Marker(className, file);
    if (marker.texts.length + NEW_CONSTANTS > LARGEST) return file;
    marker.constants();
    marker.pass(6);
    marker.pass(2 * marker.passShort());
    // The fields, and then the methods.
    for (int table = 0; table < 2; table++) for (int left = marker.passShort(); left > 0; left--) marker.member();
    marker.pass(marker.in.remaining());
    return marker.copy.toByteArray();
  }

  private void pass(int count) throws IOException {
    out.write(in.array(), in.position(), count);
    in.position(in.position() + count);
  }

  private int passShort() throws IOException {
    pass(2);
    return in.getChar(in.position() - 2);
  }

  /** The last of the new constants is the method that a mark calls. */
  private void constants() throws IOException {
    pass(8);
    out.writeShort(in.getChar() + NEW_CONSTANTS);
    for (int at = 1; at < texts.length; at++) {
      int tag = in.get(in.position());
      if (tag == 1) texts[at] = new String(in.array(), in.position() + 3, in.getChar(in.position() + 1), StandardCharsets.UTF_8);
      pass(switch (tag) {
        case 1 -> 3 + in.getChar(in.position() + 1);
        case 5, 6 -> 9;
        case 7, 8, 16, 19, 20 -> 3;
        case 15 -> 4;
        default -> 5;
      });
      // A long or a double takes two places.
      if (tag == 5 || tag == 6) at++;
    }
    for (String text : new String[] {"mumt/Probe", "reach", "(II)V"}) {
      out.writeByte(1);
      out.writeUTF(text);
    }
    int first = texts.length;
    out.writeByte(7);
    out.writeShort(first);
    out.writeByte(12);
    out.writeInt((first + 1) << 16 | first + 2);
    out.writeByte(10);
    out.writeInt((first + 3) << 16 | first + 4);
  }

  private void member() throws IOException {
    pass(2);
    String method = className + "." + texts[passShort()] + texts[passShort()];
    for (int left = passShort(); left > 0; left--) {
      boolean isCode = texts[passShort()].equals("Code");
      byte[] attribute = new byte[in.getInt()];
      in.get(attribute);
      if (isCode) attribute = new MarkedCode(attribute, texts).write(method, texts.length + NEW_CONSTANTS - 1);
      out.writeInt(attribute.length);
      out.write(attribute);
    }
  }
}
