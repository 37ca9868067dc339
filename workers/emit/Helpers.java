import java.lang.reflect.*;
import java.math.*;
import java.util.*;
import java.util.function.*;
/** What the tests from `mumt failures --emit junit` may call. A test file gets only those that it needs. */
class Helpers {

  static Class<?> type(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException error) {
      throw new AssertionError(name + " is not on the class path", error);
    }
  }

  /** A method of an object, or of a class; `new` is the constructor. Overloads that lose nothing come first. */
  static Object invoke(Object owner, String name, Object[] args) {
    Class<?> kind = owner instanceof Class<?> given ? given : owner.getClass();
    List<Executable> members = new ArrayList<>(Arrays.asList(name.equals("new") ? kind.getDeclaredConstructors() : kind.getMethods()));
    if (!name.equals("new")) members.addAll(Arrays.asList(kind.getDeclaredMethods()));
    members.removeIf(it -> it.getParameterCount() != args.length || it instanceof Method && !it.getName().equals(name));
    members.sort(Comparator.comparing(it -> Arrays.stream(it.getParameterTypes()).mapToInt(type -> type == float.class ? 3 : type == double.class ? 2 : type == int.class ? 0 : 1).sum()));
    for (Executable member : members) {
      try {
        Object[] converted = new Object[args.length];
        for (int place = 0; place < args.length; place++) converted[place] = convert(args[place], member.getGenericParameterTypes()[place]);
        if (!member.trySetAccessible()) continue;
        if (member instanceof Constructor<?> constructor) return constructor.newInstance(converted);
        boolean needsInstance = owner == kind && !Modifier.isStatic(member.getModifiers());
        return ((Method) member).invoke(needsInstance ? invoke(kind, "new", new Object[0]) : owner, converted);
      } catch (InvocationTargetException error) {
        return rethrow(error.getCause());
      } catch (ReflectiveOperationException | ClassCastException | ArithmeticException | IllegalArgumentException unfit) {
        continue;
      }
    }
    throw new AssertionError(kind.getName() + " has no " + name + " that takes " + Arrays.toString(args));
  }

  /** Also a checked exception, which a lambda could not declare. */
  @SuppressWarnings("unchecked")
  static <T extends Throwable> Object rethrow(Throwable error) throws T {
    throw (T) error;
  }

  static Object convert(Object value, Type wanted) throws ReflectiveOperationException {
    Type bare = wanted instanceof ParameterizedType generic ? generic.getRawType() : wanted;
    if (value == null || !(bare instanceof Class<?> kind)) return value;
    Type[] parts = wanted instanceof ParameterizedType generic ? generic.getActualTypeArguments() : new Type[] {Object.class, Object.class};
    if (value instanceof Number number) {
      if (kind == double.class || kind == Double.class) return number.doubleValue();
      if (kind == float.class || kind == Float.class) return number.floatValue();
      if (kind == long.class || kind == Long.class) return new BigInteger(number.toString()).longValueExact();
      if (kind == int.class || kind == Integer.class) return new BigInteger(number.toString()).intValueExact();
      if (kind == short.class || kind == Short.class) return new BigInteger(number.toString()).shortValueExact();
      if (kind == byte.class || kind == Byte.class) return new BigInteger(number.toString()).byteValueExact();
      if (kind == BigInteger.class) return new BigInteger(number.toString());
      if (kind == BigDecimal.class) return new BigDecimal(number.toString());
    }
    if (value instanceof String text && kind.isEnum()) return kind.getField(text).get(null);
    if (value instanceof String text && text.length() == 1 && (kind == char.class || kind == Character.class)) return text.charAt(0);
    if (value instanceof Collection<?> items && kind.isArray()) {
      Object array = Array.newInstance(kind.getComponentType(), items.size());
      int place = 0;
      for (Object item : items) Array.set(array, place++, convert(item, kind.getComponentType()));
      return array;
    }
    if (value instanceof Collection<?> items && Iterable.class.isAssignableFrom(kind) && kind.getName().startsWith("java.")) {
      Collection<Object> converted = Set.class.isAssignableFrom(kind) ? new LinkedHashSet<>() : new ArrayList<>();
      for (Object item : items) converted.add(convert(item, parts[0]));
      return converted;
    }
    if (value instanceof Map<?, ?> fields && kind.isRecord()) {
      return invoke(kind, "new", Arrays.stream(kind.getRecordComponents()).map(it -> fields.get(it.getName())).toArray());
    }
    if (value instanceof Map<?, ?> fields && kind == Map.class) {
      Map<Object, Object> converted = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : fields.entrySet()) converted.put(convert(it.getKey(), parts[0]), convert(it.getValue(), parts[1]));
      return converted;
    }
    return value;
  }

  static List<Object> listOf(Object[] items) {
    return new ArrayList<>(Arrays.asList(items));
  }

  static Map<Object, Object> mapOf(Object... keysAndValues) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int place = 0; place < keysAndValues.length; place += 2) map.put(keysAndValues[place], keysAndValues[place + 1]);
    return map;
  }

  static List<Object> list(Object value) {
    List<Object> items = new ArrayList<>();
    if (value instanceof String text) text.codePoints().forEach(point -> items.add(Character.toString(point)));
    else if (value instanceof Map<?, ?> map) items.addAll(map.keySet());
    else if (value instanceof Iterable<?> all) all.forEach(items::add);
    else for (int place = 0; place < Array.getLength(value); place++) items.add(Array.get(value, place));
    return items;
  }

  /** Arrays as lists, enums as their names, and your own objects as their fields. */
  static Object plain(Object value) {
    if (value instanceof Optional<?> optional) return plain(optional.orElse(null));
    if (value instanceof Enum<?> member) return member.name();
    if (value instanceof Character) return value.toString();
    if (value instanceof List || value != null && value.getClass().isArray()) return list(value);
    if (value == null || value instanceof Number || value.getClass().getName().startsWith("java.")) return value;
    Map<Object, Object> fields = new LinkedHashMap<>();
    for (Class<?> kind = value.getClass(); kind != null; kind = kind.getSuperclass()) {
      for (Field field : kind.getDeclaredFields()) {
        try {
          if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) fields.put(field.getName(), field.get(value));
        } catch (IllegalAccessException error) {
          throw new AssertionError(error);
        }
      }
    }
    return fields;
  }

  static boolean alike(Object left, Object right, BiPredicate<Object, Object> numbersAgree) {
    Object a = plain(left), b = plain(right);
    if (a instanceof Number && b instanceof Number) return numbersAgree.test(a, b);
    if (a instanceof List<?> xs && b instanceof List<?> ys) {
      return xs.size() == ys.size() && java.util.stream.IntStream.range(0, xs.size()).allMatch(i -> alike(xs.get(i), ys.get(i), numbersAgree));
    }
    if (a instanceof Map<?, ?> xs && b instanceof Map<?, ?> ys) {
      return xs.keySet().equals(ys.keySet()) && xs.keySet().stream().allMatch(key -> alike(xs.get(key), ys.get(key), numbersAgree));
    }
    return Objects.equals(a, b);
  }

  static boolean same(Object left, Object right, boolean allowNaN) {
    boolean isOwn = left != null && right != null && left.getClass() == right.getClass() && !left.getClass().getName().startsWith("java.");
    if (isOwn && Arrays.stream(left.getClass().getDeclaredMethods()).anyMatch(it -> it.getName().equals("equals"))) return left.equals(right);
    return alike(left, right, (a, b) -> order(a, b) == 0 || allowNaN && Double.isNaN(real(a)) && Double.isNaN(real(b)));
  }

  static boolean close(Object left, Object right, double relative, double absolute, boolean allowNaN) {
    return alike(left, right, (first, second) -> {
      double a = real(first), b = real(second);
      if (!Double.isFinite(a - b)) return a == b || allowNaN && Double.isNaN(a) && Double.isNaN(b);
      return Math.abs(a - b) <= Math.max(relative * Math.max(Math.abs(a), Math.abs(b)), absolute);
    });
  }

  static double real(Object number) {
    return ((Number) number).doubleValue();
  }

  static boolean isFloat(Object number) {
    return number instanceof Double || number instanceof Float;
  }

  /** Negative, zero or positive; NaN if they have no order. */
  static double order(Object a, Object b) {
    if (isFloat(a) || isFloat(b)) return real(a) == real(b) ? 0 : real(a) - real(b);
    if (a instanceof Number && b instanceof Number) return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
    return real(invoke(a, "compareTo", new Object[] {b}));
  }

  /** Integers and decimals are exact, and `//` and `%` round down. */
  static Object arithmetic(Object a, String operator, Object b) {
    if (a instanceof String text) return operator.equals("+") ? text + b : text.repeat((int) real(b));
    if (!(a instanceof Number) && operator.equals("+")) return each(listOf(new Object[] {a, b}), part -> part);
    boolean isDecimal = a instanceof BigDecimal || b instanceof BigDecimal;
    if (operator.equals("**") && (isFloat(b) || real(b) < 0) || !isDecimal && (isFloat(a) || isFloat(b) || operator.equals("/"))) {
      double x = real(a), y = real(b), floor = Math.floor(x / y);
      return Map.of("+", x + y, "-", x - y, "*", x * y, "/", x / y, "//", floor, "%", x - y * floor, "**", Math.pow(x, y)).get(operator);
    }
    BigDecimal x = new BigDecimal(a.toString()), y = new BigDecimal(b.toString());
    BigDecimal exact = switch (operator) {
      case "+" -> x.add(y);
      case "-" -> x.subtract(y);
      case "*" -> x.multiply(y);
      case "/" -> x.divide(y, new MathContext(28));
      case "//" -> x.divide(y, 0, RoundingMode.FLOOR);
      case "%" -> x.subtract(y.multiply(x.divide(y, 0, RoundingMode.FLOOR)));
      default -> x.pow(y.intValueExact());
    };
    return isDecimal ? exact : exact.toBigInteger();
  }

  /** Zero, and what is empty, are false. */
  static boolean truth(Object value) {
    if (value instanceof Boolean given) return given;
    if (value instanceof Number) return real(value) != 0;
    return value != null && !((value instanceof String || value instanceof Iterable || value instanceof Map || value.getClass().isArray()) && list(value).isEmpty());
  }

  static boolean contains(Object whole, Object item) {
    if (whole instanceof String text) return text.contains(item.toString());
    boolean isPlain = whole.getClass().isArray() || whole.getClass().getName().startsWith("java.");
    return isPlain ? list(whole).stream().anyMatch(it -> same(it, item, false)) : truth(invoke(whole, "contains", new Object[] {item}));
  }

  static Object at(Object whole, Object key) {
    if (whole instanceof Map<?, ?> map) return map.get(key);
    if (!(key instanceof String name)) return list(whole).get(Math.floorMod((int) real(key), list(whole).size()));
    return plain(whole) instanceof Map<?, ?> fields && fields.containsKey(name) ? fields.get(name) : invoke(whole, name, new Object[0]);
  }

  static Object slice(Object whole, Object start, Object stop, Object step) {
    List<Object> items = list(whole), part = new ArrayList<>();
    int size = items.size(), stride = step == null ? 1 : (int) real(step), least = stride > 0 ? 0 : -1, most = size + least;
    ToIntFunction<Object> bound = it -> Math.max(least, Math.min(most, (int) real(it) + (real(it) < 0 ? size : 0)));
    int from = start != null ? bound.applyAsInt(start) : stride > 0 ? least : most;
    int to = stop != null ? bound.applyAsInt(stop) : stride > 0 ? most : least;
    for (int place = from; stride > 0 ? place < to : place > to; place += stride) part.add(items.get(place));
    return whole instanceof String ? part.stream().map(Object::toString).reduce("", String::concat) : part;
  }

  /** One collection, or several values. */
  static List<Object> sorted(Object... given) {
    List<Object> items = given.length == 1 ? list(given[0]) : listOf(given);
    items.sort((a, b) -> (int) Math.signum(order(a, b)));
    return items;
  }

  static List<Object> each(Object items, Function<Object, Object> resultsOf) {
    List<Object> results = new ArrayList<>();
    for (Object item : list(items)) results.addAll(list(resultsOf.apply(item)));
    return results;
  }

  static Object after(Object thing, Function<Object, Object> change) {
    change.apply(thing);
    return thing;
  }

  /** The code may refuse the input with one of these exceptions. */
  static void throwUnless(Exception error, String... refusals) throws Exception {
    for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) {
      if (List.of(refusals).contains(kind.getSimpleName()) || List.of(refusals).contains(kind.getName())) return;
    }
    throw error;
  }

}
