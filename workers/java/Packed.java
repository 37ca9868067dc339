package mumt;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Values in the packed form of docs/workers.md. */
final class Packed extends ByteArrayOutputStream {
  /** How to write what has a plainer view. */
  enum Form {
    /** Objects are described. */
    OBJECTS,
    /** Objects are their views. */
    VIEWS,
    /** Times are their text too, as in keys and sets. */
    KEYS
  }

  private static final int DEEPEST = 100;

  /** How many objects were written as views, which tells whether one holds another. */
  private int views;

  static Object read(ByteBuffer in) {
    byte tag = in.get();
    return switch (tag) {
      case 'd' -> in.getDouble();
      case 'q' -> in.getLong();
      case 't', 'f' -> tag == 't';
      case 's' -> text(in);
      case 'y' -> bytes(in);
      case 'I' -> new BigInteger(text(in));
      case 'D' -> new BigDecimal(text(in));
      case 'T' -> LocalDate.parse(text(in));
      case 'l' -> items(in);
      case 'S' -> new LinkedHashSet<>(items(in));
      case 'm' -> {
        Map<Object, Object> fields = new LinkedHashMap<>();
        for (int left = in.getInt(); left > 0; left--) fields.put(read(in), read(in));
        yield fields;
      }
      case 'x' -> tagged((String) read(in), (List<?>) read(in));
      default -> null;
    };
  }

  private static Object tagged(String key, List<?> parts) {
    return switch (key) {
      case "$do" -> new Recipes.Recipe((String) parts.get(0), parts.get(1), (List<?>) parts.get(2), parts.size() > 3 ? (Map<?, ?>) parts.get(3) : Map.of());
      case "$datetime" -> new Times.Written((String) parts.get(0), (String) parts.get(1));
      case "$duration" -> Times.duration(parts);
      default -> throw new IllegalArgumentException("a request cannot hold " + key);
    };
  }

  /** What mumt would send back, had it been given only the view of this value. */
  static Object viewOf(Object value) throws ReflectiveOperationException {
    Packed packed = new Packed();
    packed.value(value, Form.KEYS, 0);
    return read(ByteBuffer.wrap(packed.buf).order(ByteOrder.LITTLE_ENDIAN));
  }

  private static List<Object> items(ByteBuffer in) {
    int count = in.getInt();
    List<Object> items = new ArrayList<>(count);
    while (items.size() < count) items.add(read(in));
    return items;
  }

  private static byte[] bytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  private static String text(ByteBuffer in) {
    return new String(bytes(in), StandardCharsets.UTF_8);
  }

  /** A tag, and the low bytes of a number. */
  void head(char tag, long number, int width) {
    if (count + 9 > buf.length) buf = Arrays.copyOf(buf, 2 * buf.length + 9);
    buf[count++] = (byte) tag;
    for (int at = 0; at < width; at++) buf[count++] = (byte) (number >>> 8 * at);
  }

  /** Forgets what was written after this size. */
  void cut(int size) {
    count = size;
  }

  private void bytes(char tag, byte[] bytes) {
    head(tag, bytes.length, 4);
    writeBytes(bytes);
  }

  private void text(char tag, Object text) {
    bytes(tag, text.toString().getBytes(StandardCharsets.UTF_8));
  }

  void value(Object value, int depth) throws ReflectiveOperationException {
    value(value, Form.VIEWS, depth);
  }

  void value(Object value, Form form, int depth) throws ReflectiveOperationException {
    if (value instanceof Double || value instanceof Float) head('d', Double.doubleToRawLongBits(((Number) value).doubleValue()), 8);
    else if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte) head('q', ((Number) value).longValue(), 8);
    else if (value == null) head('n', 0, 0);
    else if (value instanceof Boolean flag) head(flag ? 't' : 'f', 0, 0);
    else if (value instanceof String || value instanceof Character) text('s', value);
    else if (value instanceof Enum<?> member) text('s', member.name());
    else if (value instanceof BigInteger) text('I', value);
    else if (value instanceof BigDecimal) text('D', value);
    else if (value instanceof LocalDate) text('T', value);
    else if (value instanceof byte[] bytes) bytes('y', bytes);
    else if (Times.isTime(value)) time(value);
    else if (!Instances.isObject(value)) compound(value, form, deeper(depth));
    else if (form == Form.OBJECTS) object(value, depth);
    else view(value, form, depth);
  }

  private static int deeper(int depth) {
    if (depth >= DEEPEST) throw new UnsupportedOperationException("the result is nested too deeply: the limit is " + DEEPEST + " levels");
    return depth + 1;
  }

  private void tag(String key) {
    head('x', 0, 0);
    text('s', key);
  }

  private void time(Object value) throws ReflectiveOperationException {
    tag(Times.tag(value));
    value(Times.parts(value), 0);
  }

  private void object(Object value, int depth) throws ReflectiveOperationException {
    // This comes first, since to write a view may use up an iterator.
    Map<String, Object> description = Instances.describe(value);
    tag("$object");
    int start = count;
    head('m', description.size() + 2, 4);
    try {
      int before = views;
      text('s', "view");
      view(value, Form.VIEWS, depth);
      description.put("has_fields", views == before + 1 && Instances.isViewedAsFields(value));
    } catch (ReflectiveOperationException | RuntimeException error) {
      cut(start);
      head('m', description.size(), 4);
    }
    for (Map.Entry<String, Object> entry : description.entrySet()) {
      text('s', entry.getKey());
      value(entry.getValue(), 0);
    }
  }

  private void view(Object value, Form form, int depth) throws ReflectiveOperationException {
    views++;
    if (value instanceof CharSequence) text('s', value);
    else if (value instanceof Number number) value(number.doubleValue(), depth);
    else compound(value, form, deeper(depth));
  }

  private void compound(Object value, Form form, int depth) throws ReflectiveOperationException {
    List<?> items = Containers.items(value);
    if (Containers.isOptional(value)) value(Containers.content(value), form, depth);
    else if (items != null) {
      head(value instanceof Set ? 'S' : 'l', items.size(), 4);
      for (Object item : items) value(item, value instanceof Set ? Form.KEYS : form, depth);
    } else if (value instanceof Map<?, ?> fields) {
      head('m', fields.size(), 4);
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        value(field.getKey(), Form.KEYS, depth);
        value(field.getValue(), form, depth);
      }
    } else {
      Map<String, Object> fields = Instances.shownFields(value);
      if (fields.isEmpty() && !Instances.overrides(value, "toString")) {
        throw new UnsupportedOperationException("a result of type " + value.getClass().getName() + " has no fields to compare");
      }
      value(fields.isEmpty() ? value.toString() : fields, form, depth);
    }
  }
}
