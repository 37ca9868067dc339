package mumt;

import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How well a value suits a parameter. A kind is a name such as "float", the class of an object, or a list of the one
 * kind that a list's items have.
 */
final class Kinds {
  static final int UNFIT = 1000;
  private static final int ANYTHING = 20;
  /** For each kind of value, the types that take it, the best first. */
  private static final Map<String, List<String>> TAKERS = Map.ofEntries(
      Map.entry("int", List.of("int", "long", "BigInteger", "short", "byte", "double", "float", "BigDecimal")),
      Map.entry("long", List.of("long", "BigInteger", "double", "BigDecimal")),
      Map.entry("big", List.of("BigInteger", "BigDecimal", "double")),
      Map.entry("float", List.of("double", "float", "BigDecimal")),
      Map.entry("decimal", List.of("BigDecimal", "double", "String")),
      Map.entry("date", List.of("LocalDate", "String")),
      Map.entry("naive", List.of("LocalDateTime", "ZonedDateTime", "OffsetDateTime", "Instant", "Date", "Temporal", "TemporalAccessor")),
      Map.entry("zoned", List.of("ZonedDateTime", "OffsetDateTime", "Instant", "Date", "Temporal", "TemporalAccessor", "LocalDateTime")),
      Map.entry("duration", List.of("Duration", "TemporalAmount")),
      Map.entry("bool", List.of("boolean")),
      Map.entry("text", List.of("String", "CharSequence", "enum", "char", "char[]")),
      Map.entry("bytes", List.of("byte[]")));

  private Kinds() {}

  /** From the form that `load` has: `list:float`. */
  static Object parse(String written) {
    return written.startsWith("list:") ? List.of(parse(written.substring(5))) : written;
  }

  static String name(Object kind) {
    if (kind instanceof List<?> item) return "list of " + name(item.get(0));
    if (kind.equals("naive") || kind.equals("zoned")) return "datetime";
    return kind instanceof Class<?> type ? type.getSimpleName() : kind.toString();
  }

  /** Whether only the values themselves can choose between overloads. */
  static boolean isVague(Object kind) {
    return kind instanceof List<?> item ? isVague(item.get(0)) : kind.equals("object") || kind.equals("datetime") || kind.equals("callback");
  }

  static Object of(Object value) {
    if (value instanceof Long n) return n == n.intValue() ? "int" : "long";
    if (value instanceof Double) return "float";
    if (value instanceof String || value instanceof Enum) return "text";
    if (value instanceof Boolean) return "bool";
    if (value == null) return "none";
    if (value instanceof Callback callback) return callback.kind();
    if (value instanceof Times.Written || Times.isTime(value)) return Times.kind(value);
    if (Instances.isObject(value)) return value.getClass();
    if (value instanceof Collection<?> items) return List.of(ofItems(items));
    if (value instanceof Map) return "record";
    if (value instanceof BigInteger) return "big";
    if (value instanceof BigDecimal) return "decimal";
    return value instanceof LocalDate ? "date" : value instanceof byte[] ? "bytes" : "any";
  }

  /** That of the first item, unless a later one is a wider number. */
  private static Object ofItems(Collection<?> items) {
    Object kind = "any";
    for (Object item : items) {
      if (item != null) kind = of(item);
      if (item != null && !kind.equals("int")) break;
    }
    return kind;
  }

  /** How badly `type` suits a kind: 0 is best. */
  static int misfit(Object kind, Type type) {
    Class<?> raw = Types.raw(type);
    if (raw == Optional.class) return misfit(kind, Types.inner(type, 0));
    if (kind instanceof Class<?> actual) return ofObject(actual, raw);
    // The result of a function may be anything.
    if (kind.equals("object")) return 0;
    if (kind.equals("none")) return type instanceof Class<?> it && it.isPrimitive() ? UNFIT : ANYTHING;
    if (kind.equals("any") || raw == Object.class || raw == Comparable.class || raw == Number.class) return ANYTHING;
    if (kind instanceof List<?> item) return Types.isSequence(raw) ? misfit(item.get(0), Types.inner(type, 0)) : raw.isRecord() ? 30 : UNFIT;
    if (kind.equals("record")) return raw.isRecord() ? 0 : Map.class.isAssignableFrom(raw) ? 1 : UNFIT;
    if (kind.equals("datetime")) return misfit("zoned", type) < UNFIT ? 0 : UNFIT;
    if (kind.toString().startsWith("callback")) return Callback.misfit(kind, raw);
    if (!TAKERS.containsKey(kind)) return ANYTHING;
    int rank = TAKERS.get(kind).indexOf(raw.isEnum() ? "enum" : Types.isJdk(raw) ? raw.getSimpleName() : "");
    return rank < 0 ? UNFIT : rank;
  }

  private static int ofObject(Class<?> actual, Class<?> wanted) {
    if (wanted == Object.class) return ANYTHING;
    if (wanted.isAssignableFrom(actual)) return Math.min(ANYTHING - 1, Members.ancestry(actual).size() - Members.ancestry(wanted).size());
    return UNFIT;
  }
}
