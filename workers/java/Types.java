package mumt;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Between mumt's values and a method's parameter types. */
final class Types {
  static final int UNFIT = 1000;
  /** For each kind of value, the types that take it, the best first. */
  private static final Map<String, List<String>> TAKERS = Map.of(
      "int", List.of("int", "long", "BigInteger", "short", "byte", "double", "float", "BigDecimal"),
      "long", List.of("long", "BigInteger", "double", "BigDecimal"),
      "big", List.of("BigInteger", "BigDecimal", "double"),
      "float", List.of("double", "float", "BigDecimal"),
      "decimal", List.of("BigDecimal", "double", "String"),
      "date", List.of("LocalDate", "String"),
      "bool", List.of("boolean"),
      "text", List.of("String", "CharSequence", "enum", "char", "char[]"),
      "bytes", List.of("byte[]"));
  private static final Map<Class<?>, Class<?>> UNBOXED = Map.of(
      Integer.class, int.class, Long.class, long.class, Short.class, short.class, Byte.class, byte.class,
      Double.class, double.class, Float.class, float.class, Boolean.class, boolean.class, Character.class, char.class);

  /** A character that takes two of Java's: it is no input for a `char`. */
  static final class NoSuchChar extends IllegalArgumentException {
    private static final long serialVersionUID = 1;
  }

  private Types() {}

  static Class<?> raw(Type type) {
    if (type instanceof ParameterizedType it) return raw(it.getRawType());
    if (type instanceof GenericArrayType it) return raw(it.getGenericComponentType()).arrayType();
    if (type instanceof WildcardType it) return raw(it.getUpperBounds()[0]);
    if (type instanceof TypeVariable<?> it) return raw(it.getBounds()[0]);
    return UNBOXED.getOrDefault((Class<?>) type, (Class<?>) type);
  }

  /** An array's item type, or a type argument. */
  private static Type inner(Type type, int at) {
    if (type instanceof ParameterizedType it) return it.getActualTypeArguments()[at];
    if (type instanceof GenericArrayType it) return it.getGenericComponentType();
    return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
  }

  private static boolean isSequence(Class<?> type) {
    return type.isArray() || Iterable.class.isAssignableFrom(type);
  }

  /** How badly `type` suits a kind such as `list:float`: 0 is best. */
  static int misfit(String kind, Type type) {
    Class<?> raw = raw(type);
    if (raw == Optional.class) return misfit(kind, inner(type, 0));
    if (kind.equals("any") || raw == Object.class || raw == Comparable.class || raw == Number.class) return 20;
    if (kind.startsWith("list:")) return isSequence(raw) ? misfit(kind.substring(5), inner(type, 0)) : raw.isRecord() ? 30 : UNFIT;
    if (kind.equals("record")) return raw.isRecord() ? 0 : Map.class.isAssignableFrom(raw) ? 1 : UNFIT;
    int rank = TAKERS.get(kind).indexOf(raw.isEnum() ? "enum" : raw.getSimpleName());
    return rank < 0 ? UNFIT : rank;
  }

  static String kindOf(Object value) {
    if (value instanceof Long n) return n == n.intValue() ? "int" : "long";
    if (value instanceof List<?> items) return "list:" + (items.isEmpty() ? "any" : kindOf(items.get(0)));
    if (value instanceof Map) return "record";
    return value == null ? "any" : Map.<Class<?>, String>of(
        Double.class, "float", String.class, "text", Boolean.class, "bool", byte[].class, "bytes",
        BigInteger.class, "big", BigDecimal.class, "decimal", LocalDate.class, "date").getOrDefault(value.getClass(), "any");
  }

  static Object convert(Object value, Type type) throws ReflectiveOperationException {
    if (type == double.class && value instanceof Double) return value;
    Class<?> raw = raw(type);
    if (raw == Optional.class) return Optional.ofNullable(value == null ? null : convert(value, inner(type, 0)));
    if (value instanceof Number number && (raw.isPrimitive() || raw == BigInteger.class || raw == BigDecimal.class)) return number(number, raw);
    if (value instanceof String text && raw.isEnum()) {
      for (Object member : raw.getEnumConstants()) if (((Enum<?>) member).name().equals(text)) return member;
      throw new ClassCastException(raw.getSimpleName() + " has no member " + text);
    }
    if (value instanceof String text && raw == char[].class) return text.toCharArray();
    if (value instanceof String text && raw == char.class && text.length() == 1) return text.charAt(0);
    if (value instanceof String text && raw == char.class && text.codePoints().count() == 1) throw new NoSuchChar();
    if (value != null && raw == String.class) return value.toString();
    if (value != null && raw.isRecord()) return record(value, raw);
    if (value instanceof Map<?, ?> fields) {
      Map<Object, Object> converted = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : fields.entrySet()) converted.put(convert(it.getKey(), inner(type, 0)), convert(it.getValue(), inner(type, 1)));
      return raw.isInstance(converted) ? converted : new java.util.TreeMap<>(converted);
    }
    if (!(value instanceof Collection<?> items)) return value;
    List<Object> converted = new ArrayList<>(items.size());
    for (Object item : items) converted.add(convert(item, inner(type, 0)));
    if (value instanceof Set && raw.isInstance(value)) return new LinkedHashSet<>(converted);
    if (raw.isInstance(converted)) return converted;
    if (raw == Set.class) return new LinkedHashSet<>(converted);
    if (!raw.isArray()) return raw.isInterface() ? new java.util.LinkedList<>(converted) : raw.getConstructor(Collection.class).newInstance(converted);
    Object array = Array.newInstance(raw.getComponentType(), converted.size());
    for (int at = 0; at < converted.size(); at++) Array.set(array, at, converted.get(at));
    return array;
  }

  private static Object number(Number number, Class<?> type) {
    if (type == double.class) return number.doubleValue();
    if (type == float.class) return number.floatValue();
    if (number instanceof Long n && type == long.class) return n;
    if (number instanceof Long n && type == int.class && n == n.intValue()) return n.intValue();
    BigDecimal exact = new BigDecimal(number.toString());
    try {
      if (type == int.class) return exact.intValueExact();
      if (type == long.class) return exact.longValueExact();
      if (type == short.class) return exact.shortValueExact();
      if (type == byte.class) return exact.byteValueExact();
      return type == BigInteger.class ? exact.toBigIntegerExact() : exact;
    } catch (ArithmeticException error) {
      throw new ClassCastException(number + " does not fit the type " + type.getSimpleName() + "; narrow its domain");
    }
  }

  private static Object record(Object value, Class<?> type) throws ReflectiveOperationException {
    RecordComponent[] parts = type.getRecordComponents();
    Object[] args = new Object[parts.length];
    for (int at = 0; at < parts.length; at++) {
      Object part = value instanceof Map<?, ?> fields ? fields.get(parts[at].getName()) : ((List<?>) value).get(at);
      args[at] = convert(part, parts[at].getGenericType());
    }
    Constructor<?> constructor = type.getDeclaredConstructor(Arrays.stream(parts).map(RecordComponent::getType).toArray(Class<?>[]::new));
    return Packed.opened(constructor).newInstance(args);
  }

  /** The type as `mumt init` reads it. */
  static Map<String, Object> describe(Type type, int depth) {
    Class<?> raw = raw(type);
    if (raw == byte.class) return Map.of("kind", "int", "ge", -128.0, "le", 127.0);
    if (raw == char.class) return Map.of("kind", "text", "pattern", "[\\u0000-\\uFFFF]");
    if (raw == CharSequence.class) return Map.of("kind", "text");
    if (raw.isEnum()) return Map.of("kind", "one_of", "values", raw.getEnumConstants());
    for (String kind : List.of("bool", "bytes", "date", "decimal", "float", "text")) {
      if (misfit(kind, raw) == 0 || (raw == float.class && kind.equals("float"))) return Map.of("kind", kind);
    }
    if (misfit("int", raw) < 4) return Map.of("kind", "int");
    if (depth < 6 && (isSequence(raw) || raw == Optional.class)) {
      return Map.of("kind", raw == Optional.class ? "optional" : "list", "of", List.of(describe(inner(type, 0), depth + 1)));
    }
    if (depth < 6 && raw.isRecord()) {
      List<RecordComponent> parts = List.of(raw.getRecordComponents());
      return Map.of("kind", "record", "names", parts.stream().map(RecordComponent::getName).toList(),
          "of", parts.stream().map(it -> describe(it.getGenericType(), depth + 1)).toList());
    }
    return Map.of("kind", raw == Object.class || raw == Comparable.class ? "unknown" : "unsupported", "name", raw.getSimpleName());
  }
}
