package mumt;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.BaseStream;

/** Values in the packed form of docs/workers.md. */
final class Packed extends ByteArrayOutputStream {
  private static final int DEEPEST = 100;
  private static final int MOST_ITEMS = 5_000_000;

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
      default -> null;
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
    bytes(tag, text.toString().getBytes(StandardCharsets.UTF_8));
  }

  void value(Object value, int depth) throws ReflectiveOperationException {
    if (value instanceof Double || value instanceof Float) head('d', Double.doubleToRawLongBits(((Number) value).doubleValue()), 8);
    else if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte) head('q', ((Number) value).longValue(), 8);
    else if (value == null) head('n', 0, 0);
    else if (value instanceof Boolean flag) head(flag ? 't' : 'f', 0, 0);
    else if (value instanceof CharSequence || value instanceof Character) text('s', value);
    else if (value instanceof Enum<?> member) text('s', member.name());
    else if (value instanceof BigInteger) text('I', value);
    else if (value instanceof BigDecimal) text('D', value);
    else if (value instanceof LocalDate) text('T', value);
    else if (value instanceof Number number) value(number.doubleValue(), depth);
    else if (value instanceof byte[] bytes) bytes('y', bytes);
    else if (depth >= DEEPEST) throw new UnsupportedOperationException("the result is nested too deeply: the limit is " + DEEPEST + " levels");
    else compound(value, depth + 1);
  }

  private void compound(Object value, int depth) throws ReflectiveOperationException {
    if (value instanceof Optional<?> it) value(it.orElse(null), depth);
    else if (value instanceof OptionalDouble it) value(it.isPresent() ? it.getAsDouble() : null, depth);
    else if (value instanceof OptionalInt it) value(it.isPresent() ? it.getAsInt() : null, depth);
    else if (value instanceof OptionalLong it) value(it.isPresent() ? it.getAsLong() : null, depth);
    else if (value instanceof Map.Entry<?, ?> entry) value(Arrays.asList(entry.getKey(), entry.getValue()), depth);
    else if (value instanceof Iterable<?> items) sequence(items instanceof Set ? 'S' : 'l', items.iterator(), depth);
    else if (value instanceof BaseStream<?, ?> stream) sequence('l', stream.iterator(), depth);
    else if (value.getClass().isArray()) {
      head('l', Array.getLength(value), 4);
      for (int at = 0; at < Array.getLength(value); at++) value(Array.get(value, at), depth);
    } else if (value instanceof Map<?, ?> fields) {
      head('m', fields.size(), 4);
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        value(field.getKey(), depth);
        value(field.getValue(), depth);
      }
    } else {
      Map<String, Object> fields = fieldsOf(value);
      if (fields.isEmpty() && value.getClass().getMethod("toString").getDeclaringClass() == Object.class) {
        throw new UnsupportedOperationException("a result of type " + value.getClass().getName() + " has no fields to compare");
      }
      value(fields.isEmpty() ? value.toString() : fields, depth);
    }
  }

  private void sequence(char tag, Iterator<?> items, int depth) throws ReflectiveOperationException {
    List<Object> all = new ArrayList<>();
    while (items.hasNext() && all.size() <= MOST_ITEMS) all.add(items.next());
    if (all.size() > MOST_ITEMS) throw new UnsupportedOperationException("the result is too large: the limit is " + MOST_ITEMS + " items");
    head(tag, all.size(), 4);
    for (Object item : all) value(item, depth);
  }

  /** A record's components; or else the fields that are not private, and those that have a getter. */
  private static Map<String, Object> fieldsOf(Object value) throws ReflectiveOperationException {
    Map<String, Object> fields = new LinkedHashMap<>();
    Class<?> type = value.getClass();
    if (type.isRecord()) {
      for (RecordComponent part : type.getRecordComponents()) fields.put(part.getName(), opened(part.getAccessor()).invoke(value));
      return fields;
    }
    for (; !type.getName().startsWith("java."); type = type.getSuperclass()) {
      Field[] declared = type.getDeclaredFields();
      Arrays.sort(declared, Comparator.comparing(Field::getName));
      for (Field field : declared) {
        boolean isShown = !Modifier.isPrivate(field.getModifiers());
        for (Method method : type.getDeclaredMethods()) isShown |= method.getName().replaceFirst("^(get|is)", "").equalsIgnoreCase(field.getName());
        if (isShown && !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) fields.put(field.getName(), opened(field).get(value));
      }
    }
    return fields;
  }

  static <T extends AccessibleObject> T opened(T member) {
    member.trySetAccessible();
    return member;
  }
}
