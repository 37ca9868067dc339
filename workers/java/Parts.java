package mumt;

import java.io.*;
import java.lang.ref.Reference;
import java.lang.reflect.*;
import java.math.*;
import java.nio.file.Path;
import java.time.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.BaseStream;

/** What an object is made of, one level at a time. The worker and emitted tests both carry this text. */
final class Parts {
  private static final Map<Class<?>, List<Field>> FIELDS = new HashMap<>();
  private static final List<Class<?>> SCALARS = List.of(
      Long.class, Double.class, Integer.class, String.class, Boolean.class, Character.class, Float.class, Short.class, Byte.class, Enum.class, byte[].class,
      BigInteger.class, BigDecimal.class, LocalDate.class, LocalDateTime.class, ZonedDateTime.class, OffsetDateTime.class, Instant.class, Duration.class);

  final String name;
  final Map<String, Object> stored = new LinkedHashMap<>();
  /** There is more, which cannot be read. */
  boolean isPartial;

  Parts(Object value) {
    Class<?> type = value.getClass();
    // The name of a lambda's or a proxy's class differs from run to run.
    name = (isNameless(type) && type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type).getName();
    boolean isClosed = false;
    for (Field field : fields(type)) {
      isClosed |= !field.trySetAccessible();
      if (!field.trySetAccessible()) continue;
      try {
        stored.put(stored.containsKey(field.getName()) ? field.getDeclaringClass().getName() + "." + field.getName() : field.getName(), field.get(value));
      } catch (IllegalAccessException error) {
        throw new IllegalStateException(error);
      }
    }
    Object content = content(value);
    // The fields of a number are its digits, in which a tolerance means nothing. Only a label, such as a unit, says more.
    if (content instanceof Number && hasOwnEquals(value)) stored.values().removeIf(it -> !(it instanceof String || it instanceof Enum));
    if (content != null && (isClosed || hasOwnEquals(value))) stored.put("__content__", content);
    else if (isClosed) stored.put("__hidden__", closedPart(value));
  }

  static boolean isNameless(Class<?> type) {
    return type.isHidden() || Proxy.isProxyClass(type);
  }

  static boolean isScalar(Object value) {
    for (Class<?> type : SCALARS) if (type.isInstance(value)) return true;
    return value == null;
  }

  static boolean isOptional(Object value) {
    return value instanceof Optional || value instanceof OptionalDouble || value instanceof OptionalInt || value instanceof OptionalLong;
  }

  /** Whether it only holds other values: an array, an optional, or a collection of the JDK's. */
  static boolean isContainer(Object value) {
    boolean isCollection = value instanceof Collection || value instanceof Map || value instanceof Map.Entry;
    return (isCollection && value.getClass().getModule().isNamed()) || value.getClass().isArray() || isOptional(value);
  }

  /** A container as a list, a set or a map; an optional as what it holds. */
  static Object opened(Object container) {
    if (container instanceof OptionalDouble it) return it.isPresent() ? it.getAsDouble() : null;
    if (container instanceof OptionalInt it) return it.isPresent() ? it.getAsInt() : null;
    if (container instanceof OptionalLong it) return it.isPresent() ? it.getAsLong() : null;
    if (container instanceof Optional<?> it) return it.orElse(null);
    if (container instanceof Map.Entry<?, ?> entry) return Arrays.asList(entry.getKey(), entry.getValue());
    if (container instanceof Set || container instanceof Map || container instanceof List) return container;
    if (container instanceof Collection<?> items) return new ArrayList<>(items);
    // An array may be large, so its items are boxed only as they are read.
    return new AbstractList<Object>() {
      @Override
      public Object get(int at) {
        return Array.get(container, at);
      }

      @Override
      public int size() {
        return Array.getLength(container);
      }
    };
  }

  /** The plain value that an object is by its class, or null. */
  static Object content(Object value) {
    if (value instanceof CharSequence) return value.toString();
    if (value instanceof Map<?, ?> map) return Collections.unmodifiableMap(map);
    if (value instanceof Set<?> set) return Collections.unmodifiableSet(set);
    if (value instanceof Collection<?> items) return new ArrayList<>(items);
    if (value instanceof Map.Entry) return opened(value);
    if (!(value instanceof Number number)) return null;
    double real = number.doubleValue();
    // Past this, a whole number would lose digits.
    return real != Math.rint(real) ? (Object) real : Math.abs(real) < 0x1p53 ? (Object) (long) real : null;
  }

  /** A record's generated `equals`, which the compiler makes final, only compares its components. */
  static boolean hasOwnEquals(Object value) {
    try {
      Method equals = value.getClass().getMethod("equals", Object.class);
      Class<?> owner = equals.getDeclaringClass();
      // That of the JDK's collections would tell apart items that have one state and no `equals`.
      boolean isOfItems = owner.getModule().isNamed() && (Collection.class.isAssignableFrom(owner) || Map.class.isAssignableFrom(owner));
      return owner != Object.class && !isOfItems && !(value instanceof Record && Modifier.isFinal(equals.getModifiers()));
    } catch (NoSuchMethodException error) {
      throw new IllegalStateException(error);
    }
  }

  private static List<Field> fields(Class<?> type) {
    return FIELDS.computeIfAbsent(type, start -> {
      List<Field> fields = new ArrayList<>();
      for (Class<?> owner = start; owner != null; owner = owner.getSuperclass()) {
        Arrays.stream(owner.getDeclaredFields()).filter(it -> !Modifier.isStatic(it.getModifiers())).sorted(Comparator.comparing(Field::getName)).forEach(fields::add);
      }
      return fields;
    });
  }

  /** The JDK's fields cannot be read, so this is what its methods tell. */
  private Object closedPart(Object value) {
    if (value instanceof AtomicReference<?> reference) return reference.get();
    if (value instanceof Reference<?> reference) return reference.get();
    if (value instanceof Throwable error) return Arrays.asList(error.getMessage(), error.getCause());
    if (value instanceof Class<?> || value instanceof Path || value instanceof UUID) return value.toString();
    if (value instanceof Date date) return date.getTime();
    if (value instanceof java.util.logging.Logger logger) return logger.getName();
    if (Proxy.isProxyClass(value.getClass())) return Proxy.getInvocationHandler(value);
    if (value instanceof Serializable && !(value instanceof BaseStream)) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(value);
        out.flush();
        return bytes.toByteArray();
      } catch (IOException unserializable) {
        bytes.reset();
      }
    }
    isPartial = true;
    Map<String, Object> values = new TreeMap<>();
    for (Method method : value.getClass().getMethods()) {
      String getter = method.getName();
      boolean isGetter = (getter.startsWith("get") || getter.startsWith("is")) && !getter.startsWith("getAnd") && method.getParameterCount() == 0;
      boolean isSimple = method.getReturnType().isPrimitive() || method.getReturnType() == String.class || method.getReturnType().isEnum();
      if (!isGetter || !isSimple || Modifier.isStatic(method.getModifiers()) || !method.trySetAccessible()) continue;
      try {
        values.put(getter, method.invoke(value));
      } catch (ReflectiveOperationException error) {
        values.put(getter, String.valueOf(error.getCause()));
      }
    }
    return values;
  }
}
