package mumt;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Describes parameters as `mumt init` reads them, and finds what makes the objects among them. */
final class Parameters {
  private static final int DEEPEST = 6;

  /** A constructor or a method, with the classes whose objects it needs and the count of types that have no domain. */
  static final class Described {
    final Executable code;
    final List<Object> params = new ArrayList<>();
    final Set<Class<?>> needs = new LinkedHashSet<>();
    int unsupported;

    Described(Executable code) {
      this.code = code;
    }
  }

  /** The class that was asked for. Others of the JDK are not offered as objects. */
  private final Class<?> asked;
  private final Map<Class<?>, List<Described>> makers = new HashMap<>();

  Parameters(Class<?> asked) {
    this.asked = asked;
  }

  /** Of several overloads, one that can be drawn; of those, the one for its own class, or else for doubles. */
  Described best(List<Method> overloads, Class<?> owner) {
    Described best = null;
    for (Method method : overloads) {
      Described next = describe(method, owner);
      boolean isTie = best != null && next.unsupported == best.unsupported;
      if (best == null || next.unsupported < best.unsupported || (isTie && appeal(next, owner) >= Math.max(1, appeal(best, owner)))) best = next;
    }
    return best;
  }

  private static int appeal(Described overload, Class<?> owner) {
    return overload.needs.contains(owner) ? 2 : Overload.parameters(overload.code).contains("double") ? 1 : 0;
  }

  /** The most useful constructor, and then the factories. None of them needs an object of this class. */
  List<Described> makers(Class<?> type) {
    if (makers.containsKey(type)) return makers.get(type);
    // While this is empty the class is unsupported, which rules out copy constructors and cycles.
    makers.put(type, List.of());
    List<Described> found = new ArrayList<>();
    try {
      Members.constructors(type).stream()
          .filter(it -> isOffered(it, type))
          .map(it -> describe(it, type))
          .filter(it -> it.unsupported == 0)
          .max(Comparator.comparingInt(it -> usefulness(it.code)))
          .ifPresent(found::add);
      for (String name : Members.names(type)) {
        List<Method> factories = Members.named(type, name).stream()
            .filter(it -> Members.isStatic(it) && isOffered(it, type) && type.isAssignableFrom(it.getReturnType()))
            .toList();
        Described best = best(factories, type);
        if (best != null && best.unsupported == 0) found.add(best);
      }
    } catch (LinkageError | TypeNotPresentException error) {
      // It uses a library that is not on the class path.
    }
    makers.put(type, found);
    return found;
  }

  /** What is public; and, where a class has no public constructor or method, what its package may use. */
  private static boolean isOffered(Executable code, Class<?> type) {
    if (Modifier.isPublic(code.getModifiers())) return true;
    boolean hasPublicFace = type.getConstructors().length > 0
        || Arrays.stream(type.getDeclaredMethods()).anyMatch(it -> Modifier.isPublic(it.getModifiers()) && Members.isStatic(it) && it.getReturnType() == type);
    return !Modifier.isPrivate(code.getModifiers()) && !hasPublicFace;
  }

  /** A constructor that sets the most fields directly reaches the most states. */
  private static int usefulness(Executable constructor) {
    List<Class<?>> unset = new ArrayList<>();
    for (Field field : Members.fields(constructor.getDeclaringClass())) unset.add(field.getType());
    int score = constructor.getParameterCount() == 0 ? -50 : 0;
    // An int that is no field is often just a capacity.
    for (Class<?> type : constructor.getParameterTypes()) score += unset.remove(type) ? 10 : type == int.class ? -3 : -2;
    return score;
  }

  Described describe(Executable code, Class<?> owner) {
    Described described = new Described(code);
    for (Parameter it : code.getParameters()) {
      described.params.add(Map.of("name", it.getName(), "type", type(Types.resolve(it.getParameterizedType(), owner), 0, described)));
    }
    return described;
  }

  static Map<String, Object> object(Class<?> type) {
    return Map.of("kind", "object", "name", type.getSimpleName());
  }

  private Map<String, Object> type(Type type, int depth, Described user) {
    Class<?> raw = Types.raw(type);
    Map<String, Object> simple = simple(raw);
    if (simple != null) return simple;
    if (type == Object.class && depth == 0) return Map.of("kind", "json");
    if (raw == Object.class || raw == Comparable.class) return Map.of("kind", "unknown", "name", raw.getSimpleName());
    Map<String, Object> compound = depth < DEEPEST ? compound(type, depth + 1, user) : null;
    if (compound != null) return compound;
    user.unsupported++;
    return Map.of("kind", "unsupported", "name", raw.getSimpleName());
  }

  private static Map<String, Object> simple(Class<?> raw) {
    if (raw == byte.class) return Map.of("kind", "int", "ge", -128.0, "le", 127.0);
    if (raw == char.class) return Map.of("kind", "text", "pattern", "[\\u0000-\\uFFFF]");
    if (raw == CharSequence.class) return Map.of("kind", "text");
    if (raw.isEnum()) return Map.of("kind", "one_of", "values", raw.getEnumConstants());
    if (raw == LocalDateTime.class) return Map.of("kind", "datetime");
    if (raw == ZonedDateTime.class || raw == OffsetDateTime.class || raw == Instant.class || raw == Date.class) return Map.of("kind", "datetime", "is_zoned", true);
    for (String kind : List.of("bool", "bytes", "date", "decimal", "duration", "float", "text")) {
      if (Kinds.misfit(kind, raw) == 0 || (raw == float.class && kind.equals("float"))) return Map.of("kind", kind);
    }
    return Kinds.misfit("int", raw) < 4 ? Map.of("kind", "int") : null;
  }

  private Map<String, Object> compound(Type type, int depth, Described user) {
    Class<?> raw = Types.raw(type);
    if (raw.isRecord()) {
      List<RecordComponent> parts = List.of(raw.getRecordComponents());
      return Map.of("kind", "record", "names", parts.stream().map(RecordComponent::getName).toList(),
          "of", parts.stream().map(it -> type(it.getGenericType(), depth, user)).toList());
    }
    if (raw == Optional.class) return Map.of("kind", "optional", "of", List.of(type(Types.inner(type, 0), depth, user)));
    if (raw.isAssignableFrom(LinkedHashMap.class) || raw.isAssignableFrom(TreeMap.class)) {
      if (!Map.class.isAssignableFrom(raw)) return null;
      Object value = Types.inner(type, 1) == Object.class ? Map.of("kind", "json") : type(Types.inner(type, 1), depth, user);
      return Map.of("kind", "map", "of", List.of(type(Types.inner(type, 0), depth, user), value));
    }
    boolean mayBeObject = !raw.isArray() && (raw == asked || !Types.isJdk(raw));
    if (mayBeObject && !makers(raw).isEmpty()) {
      user.needs.add(raw);
      return object(raw);
    }
    if (Types.isSequence(raw)) return Map.of("kind", "list", "of", List.of(type(Types.inner(type, 0), depth, user)));
    List<String> callbacks = Callback.fitting(type);
    return callbacks.isEmpty() ? null : Map.of("kind", "callback", "values", callbacks);
  }
}
