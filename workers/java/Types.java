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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Between mumt's values and a method's parameter types. */
final class Types {
  private static final Map<Class<?>, Class<?>> UNBOXED = Map.of(
      Integer.class, int.class, Long.class, long.class, Short.class, short.class, Byte.class, byte.class,
      Double.class, double.class, Float.class, float.class, Boolean.class, boolean.class, Character.class, char.class);

  /** A value that the parameter's type cannot hold, such as a character that takes two of Java's. It is no input. */
  static final class DoesNotFit extends IllegalArgumentException {
    private static final long serialVersionUID = 1;
  }

  private record Applied(Type getRawType, Type[] getActualTypeArguments, Type getOwnerType) implements ParameterizedType {}

  private Types() {}

  static boolean isJdk(Class<?> type) {
    return type.getModule().isNamed();
  }

  static Class<?> raw(Type type) {
    if (type instanceof ParameterizedType it) return raw(it.getRawType());
    if (type instanceof GenericArrayType it) return raw(it.getGenericComponentType()).arrayType();
    if (type instanceof WildcardType it) return raw(it.getUpperBounds()[0]);
    if (type instanceof TypeVariable<?> it) return raw(it.getBounds()[0]);
    return UNBOXED.getOrDefault((Class<?>) type, (Class<?>) type);
  }

  /** An array's item type, or a type argument. */
  static Type inner(Type type, int at) {
    if (type instanceof WildcardType it) return inner(it.getUpperBounds()[0], at);
    if (type instanceof ParameterizedType it && at < it.getActualTypeArguments().length) return it.getActualTypeArguments()[at];
    if (type instanceof GenericArrayType it) return it.getGenericComponentType();
    return raw(type).isArray() ? raw(type).getComponentType() : Object.class;
  }

  /** A type from a member of `owner`, with the variables that `owner` binds filled in. */
  static Type resolve(Type type, Type owner) {
    if (type instanceof TypeVariable<?> variable) return Objects.requireNonNullElse(binding(variable, owner), type);
    if (type instanceof WildcardType it) return resolve(it.getUpperBounds()[0], owner);
    if (!(type instanceof ParameterizedType it)) return type;
    Type[] arguments = it.getActualTypeArguments().clone();
    for (int at = 0; at < arguments.length; at++) arguments[at] = resolve(arguments[at], owner);
    return new Applied(it.getRawType(), arguments, it.getOwnerType());
  }

  private static Type binding(TypeVariable<?> variable, Type owner) {
    Class<?> raw = raw(owner);
    int at = Arrays.asList(raw.getTypeParameters()).indexOf(variable);
    if (at >= 0) return owner instanceof ParameterizedType it ? it.getActualTypeArguments()[at] : null;
    List<Type> parents = new ArrayList<>(Arrays.asList(raw.getGenericInterfaces()));
    if (raw.getGenericSuperclass() != null) parents.add(raw.getGenericSuperclass());
    for (Type parent : parents) {
      Type found = binding(variable, parent);
      if (found != null) return resolve(found, owner);
    }
    return null;
  }

  /** Whether a list can be converted to it. */
  static boolean isSequence(Class<?> type) {
    if (!Iterable.class.isAssignableFrom(type)) return type.isArray();
    if (type.isAssignableFrom(LinkedList.class) || type.isAssignableFrom(TreeSet.class)) return true;
    for (Constructor<?> it : type.getConstructors()) if (Arrays.equals(it.getParameterTypes(), new Class<?>[] {Collection.class})) return true;
    return false;
  }

  static Object convert(Object value, Type type) throws ReflectiveOperationException {
    if (type == double.class && value instanceof Double) return value;
    Class<?> raw = raw(type);
    if (raw == Optional.class) return Optional.ofNullable(value == null ? null : convert(value, inner(type, 0)));
    if (value instanceof Callback callback) return callback.as(type);
    if (value instanceof Times.Written || Times.isTime(value)) return Times.convert(value, raw);
    if ((Instances.isObject(value) || value instanceof Enum || Containers.keepsOrder(value)) && raw.isInstance(value)) return value;
    if (Instances.isObject(value)) throw new ClassCastException("a " + Instances.className(value) + " is not a " + raw.getSimpleName());
    if (value instanceof Enum<?> member) return convert(member.name(), type);
    if (value instanceof Number number && (raw.isPrimitive() || raw == BigInteger.class || raw == BigDecimal.class)) return number(number, raw);
    if (value instanceof String text && raw.isEnum()) {
      for (Object member : raw.getEnumConstants()) if (((Enum<?>) member).name().equals(text)) return member;
      throw new ClassCastException(raw.getSimpleName() + " has no member " + text);
    }
    if (value instanceof String text && raw == char[].class) return text.toCharArray();
    if (value instanceof String text && raw == char.class && text.length() == 1) return text.charAt(0);
    if (value instanceof String text && raw == char.class && text.codePoints().count() == 1) throw new DoesNotFit();
    if (value != null && raw == String.class) return value.toString();
    if (value != null && raw.isRecord()) return record(value, raw);
    if (value instanceof Map<?, ?> fields) {
      Map<Object, Object> converted = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : fields.entrySet()) converted.put(convert(it.getKey(), inner(type, 0)), convert(it.getValue(), inner(type, 1)));
      return raw.isInstance(converted) ? converted : new TreeMap<>(converted);
    }
    if (!(value instanceof Collection<?> items)) return value;
    List<Object> converted = new ArrayList<>(items.size());
    for (Object item : items) converted.add(convert(item, inner(type, 0)));
    if (value instanceof Set && raw.isInstance(value)) return new LinkedHashSet<>(converted);
    if (raw.isInstance(converted)) return converted;
    if (raw == Set.class) return new LinkedHashSet<>(converted);
    if (raw.isInterface() && Set.class.isAssignableFrom(raw)) return new TreeSet<>(converted);
    if (!raw.isArray()) return raw.isInterface() ? new LinkedList<>(converted) : raw.getConstructor(Collection.class).newInstance(converted);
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
    return Members.opened(constructor).newInstance(args);
  }
}
