package mumt;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/** A method's `Code` attribute, with a call of `Probe.reach` before each line and each branch. */
final class MarkedCode {
  /** A multiple of four, so that the tables of switches stay aligned. */
  private static final int MARK = 12;
  private static final int HEAD = 8;
  private static final int SIPUSH = 17;
  private static final int IINC = 132;
  private static final int TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171;
  private static final int INVOKESTATIC = 184;
  private static final int WIDE = 196;
  /** The length of each instruction, by its opcode; 0 where it varies. */
  private static final String LENGTHS = "1".repeat(16) + "23233" + "22222" + "1".repeat(28) + "22222" + "1".repeat(73) + "3" + "1".repeat(20)
      + "3".repeat(16) + "200" + "1".repeat(6) + "3".repeat(7) + "55323" + "1133" + "1104" + "3355";

  private final byte[] attribute;
  private final ByteBuffer code;
  private final ByteBuffer handlers;
  /** By the constant that names each. Those that running does not need are left out. */
  private final Map<Character, ByteBuffer> tables = new LinkedHashMap<>();
  private final String[] texts;
  private final TreeMap<Integer, Integer> lines = new TreeMap<>();
  private final BitSet marks = new BitSet();
  /** For each old offset, the new one of its mark, or else of its instruction. */
  private final int[] moved;

  MarkedCode(byte[] attribute, String[] texts) {
    this.attribute = attribute;
    this.texts = texts;
    ByteBuffer in = ByteBuffer.wrap(attribute);
    code = take(in.position(HEAD), in.getInt(4));
    handlers = take(in, 8 * in.getChar());
    for (int left = in.getChar(); left > 0; left--) {
      char name = in.getChar();
      ByteBuffer table = take(in, in.getInt());
      boolean isLines = texts[name].equals("LineNumberTable");
      if (isLines || texts[name].equals("StackMapTable") || texts[name].equals("LocalVariableTable")) tables.put(name, table);
      for (int at = 2; isLines && at < table.limit(); at += 4) lines.put((int) table.getChar(at), (int) table.getChar(at + 2));
    }
    lines.keySet().forEach(marks::set);
    for (int at = 0; at < code.limit(); at += length(at)) {
      for (int operand : jumps(at)) marks.set(target(at, operand));
      if (isShortJump(at) && at + length(at) < code.limit()) marks.set(at + length(at));
    }
    moved = new int[code.limit() + 1];
    for (int at = 1; at < moved.length; at++) moved[at] = instruction(at - 1) + 1;
  }

  private static ByteBuffer take(ByteBuffer in, int count) {
    return in.position(in.position() + count).slice(in.position() - count, count);
  }

  private int instruction(int old) {
    return moved[old] + (marks.get(old) ? MARK : 0);
  }

  private int opcode(int at) {
    return code.get(at) & 0xFF;
  }

  private int length(int at) {
    int table = (at + 4) & ~3;
    return switch (opcode(at)) {
      case TABLESWITCH -> table + 16 + 4 * (code.getInt(table + 8) - code.getInt(table + 4)) - at;
      case LOOKUPSWITCH -> table + 8 + 8 * code.getInt(table + 4) - at;
      case WIDE -> opcode(at + 1) == IINC ? 6 : 4;
      default -> LENGTHS.charAt(opcode(at)) - '0';
    };
  }

  private boolean isShortJump(int at) {
    return (opcode(at) >= 153 && opcode(at) <= 168) || opcode(at) == 198 || opcode(at) == 199;
  }

  /** Where an instruction has the distances that it may jump. */
  private int[] jumps(int at) {
    if (isShortJump(at) || opcode(at) >= 200) return new int[] {at + 1};
    if (opcode(at) != TABLESWITCH && opcode(at) != LOOKUPSWITCH) return new int[0];
    int table = (at + 4) & ~3;
    int step = opcode(at) == TABLESWITCH ? 4 : 8;
    int[] operands = new int[1 + (at + length(at) - table - 12 + step - 1) / step];
    for (int own = 0; own < operands.length; own++) operands[own] = own == 0 ? table : table + 12 + step * (own - 1);
    return operands;
  }

  private int target(int at, int operand) {
    return at + (isShortJump(at) ? code.getShort(operand) : code.getInt(operand));
  }

  /** `probe` is the constant of the method to call. */
  byte[] write(String method, int probe) {
    // Past this size a short jump might not reach.
    if (moved[code.limit()] > Short.MAX_VALUE) return attribute;
    ByteBuffer out = ByteBuffer.allocate(3 * attribute.length + moved[code.limit()]).put(attribute, 0, 4).putInt(moved[code.limit()]);
    out.putChar(0, (char) (out.getChar(0) + 2));
    for (int at = 0; at < code.limit(); at += length(at)) {
      if (marks.get(at)) {
        int site = Coverage.addSite(method, lines.getOrDefault(at, 0));
        out.put((byte) SIPUSH).putShort((short) (site >> 15)).put((byte) SIPUSH).putShort((short) (site & Short.MAX_VALUE));
        out.put((byte) INVOKESTATIC).putChar((char) probe).put(new byte[3]);
      }
      out.put(attribute, HEAD + at, length(at));
      for (int operand : jumps(at)) {
        int place = HEAD + instruction(at) + operand - at;
        int distance = moved[target(at, operand)] - instruction(at);
        if (isShortJump(at)) out.putShort(place, (short) distance);
        else out.putInt(place, distance);
      }
    }
    out.putChar((char) (handlers.limit() / 8));
    while (handlers.hasRemaining()) move(handlers, move(handlers, move(handlers, out))).putChar(handlers.getChar());
    out.putChar((char) tables.size());
    tables.forEach((name, table) -> {
      int start = out.putChar(name).putInt(0).position();
      table(texts[name], table, out);
      out.putInt(start - 4, out.position() - start);
    });
    return Arrays.copyOf(out.array(), out.position());
  }

  private ByteBuffer move(ByteBuffer in, ByteBuffer out) {
    return out.putChar((char) moved[in.getChar()]);
  }

  private void table(String name, ByteBuffer in, ByteBuffer out) {
    int count = in.getChar();
    out.putChar((char) count);
    for (int last = -1; count > 0; count--) {
      if (name.equals("StackMapTable")) last = frame(last, in, out);
      else if (name.equals("LineNumberTable")) move(in, out).putChar(in.getChar());
      else {
        int start = in.getChar();
        out.putChar((char) moved[start]).putChar((char) (moved[start + in.getChar()] - moved[start])).put(take(in, 6));
      }
    }
  }

  /** Writes a frame in its long form. `last` and the result are old offsets. */
  private int frame(int last, ByteBuffer in, ByteBuffer out) {
    int kind = in.get() & 0xFF;
    int at = last + 1 + (kind < 128 ? kind % 64 : in.getChar());
    kind = kind < 64 ? 251 : kind < 128 ? 247 : kind;
    out.put((byte) kind).putChar((char) (moved[at] - (last < 0 ? 0 : moved[last] + 1)));
    if (kind < 255) types(kind == 247 ? 1 : kind - 251, in, out);
    // A full frame lists the variables, and then the stack.
    for (int list = 0; kind == 255 && list < 2; list++) {
      int count = in.getChar();
      types(count, in, out.putChar((char) count));
    }
    return at;
  }

  private void types(int count, ByteBuffer in, ByteBuffer out) {
    for (; count > 0; count--) {
      byte tag = in.get();
      out.put(tag);
      if (tag == 7) out.putChar(in.getChar());
      // An object that is not yet initialised is known by its `new`.
      if (tag == 8) out.putChar((char) instruction(in.getChar()));
    }
  }
}
