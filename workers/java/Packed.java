package mumt;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Values in the packed form of workers/README.md. */
final class Packed extends ByteArrayOutputStream {
  /** How to write what has a plainer view. */
  enum Form {
    /** Objects are described. */
    OBJECTS,
    /** Objects are their views. */
    VIEWS
  }

  private static final int DEEPEST = 100;

  /** How many objects and enums were written as views, which tells whether an object holds any. */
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
    String whole = text.toString();
    for (int at = 0; at < whole.length(); at++) if (Character.isSurrogate(whole.charAt(at))) {
      whole = withoutHalves(whole);
      break;
    }
    bytes(tag, whole.getBytes(StandardCharsets.UTF_8));
  }

  /** UTF-8 has no half of a pair, so each becomes a character for private use, and different texts stay different. */
  private static String withoutHalves(String text) {
    int[] points = text.codePoints().map(it -> Character.getType(it) == Character.SURROGATE ? it - Character.MIN_SURROGATE + 0x10F000 : it).toArray();
    return new String(points, 0, points.length);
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
    else if (form == Form.OBJECTS && (value instanceof Enum || Containers.keepsOrder(value))) typed(value, depth);
    else if (value instanceof Enum<?> member) member(member);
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

  private void member(Enum<?> member) {
    views++;
    text('s', member.name());
  }

  private void typed(Object value, int depth) throws ReflectiveOperationException {
    tag(value instanceof Enum ? "$enum" : "$typed");
    if (value instanceof Enum<?> member) value(List.of(member.getDeclaringClass().getSimpleName(), member), depth);
    else compound(value, Form.OBJECTS, deeper(depth));
  }

  /** Objects may hash by address, so the items of a set and the entries of a map are ordered by what is written of them. */
  static <T> List<T> inOrder(Collection<T> items, Function<T, Object> keyOf, Form form) {
    if (items.stream().allMatch(it -> Parts.isScalar(keyOf.apply(it)))) return new ArrayList<>(items);
    List<Map.Entry<byte[], T>> written = new ArrayList<>();
    for (T item : items) {
      Packed packed = new Packed();
      try {
        packed.value(keyOf.apply(item), form, 0);
      } catch (ReflectiveOperationException error) {
        throw new IllegalStateException(error);
      }
      written.add(new AbstractMap.SimpleEntry<>(packed.toByteArray(), item));
    }
    written.sort((a, b) -> Arrays.compare(a.getKey(), b.getKey()));
    return written.stream().map(Map.Entry::getValue).toList();
  }

  /** The items of a set or the entries of a map, in the order that mumt is told. */
  static List<?> members(Object whole, Form form) {
    if (whole instanceof Map<?, ?> map) return inOrder(new ArrayList<Map.Entry<?, ?>>(map.entrySet()), Map.Entry::getKey, form);
    return inOrder(new ArrayList<Object>((Set<?>) whole), it -> it, form);
  }

  private void object(Object value, int depth) throws ReflectiveOperationException {
    // This comes first, since to write a view may use up an iterator.
    Map<String, Object> description = Instances.describe(value);
    tag("$object");
    int start = count;
    head('m', description.size() + 2, 4);
    try {
      int before = views;
      Object content = Parts.content(value);
      text('s', content == null ? "view" : "content");
      if (content == null) view(value, Form.VIEWS, depth);
      else value(content, Form.OBJECTS, depth);
      description.put("has_fields", content == null && views == before + 1 && Instances.isViewedAsFields(value));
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
    List<?> items = value instanceof Set ? members(value, form) : Containers.items(value);
    if (Parts.isOptional(value)) value(Parts.opened(value), form, depth);
    else if (items != null) {
      head(value instanceof Set ? 'S' : 'l', items.size(), 4);
      for (Object item : items) value(item, form, depth);
    } else if (value instanceof Map<?, ?> fields) {
      head('m', fields.size(), 4);
      for (Object entry : members(fields, form)) {
        value(((Map.Entry<?, ?>) entry).getKey(), form, depth);
        value(((Map.Entry<?, ?>) entry).getValue(), form, depth);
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
