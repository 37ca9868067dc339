package mumt;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds the values that recipes stand for. */
final class Recipes {
  record Recipe(String step, Object name, List<?> args, Map<?, ?> keywords) {}

  private static final Set<String> MADE_AS_WANTED = Set.of("callback", "lambda", "function", "planned");

  private final Map<Object, Target> targets;

  Recipes(Map<Object, Target> targets) {
    this.targets = targets;
  }

  Object result(Object value) throws ReflectiveOperationException {
    if (!(value instanceof Recipe recipe)) return argument(value);
    // A part is found by its place in the collection that the code gave, and not in a copy.
    if (recipe.step().equals("entry")) return run(recipe, List.of(unwrapped(result(recipe.args().get(0))), recipe.args().get(1)));
    if (!recipe.step().equals("argument")) return run(recipe, arguments(recipe.args()));
    Recipe inner = (Recipe) recipe.args().get(0);
    List<Object> args = arguments(inner.args());
    Object watched = args.get(((Long) recipe.args().get(1)).intValue());
    run(inner, args);
    return watched;
  }

  private Object run(Recipe recipe, List<Object> args) throws ReflectiveOperationException {
    String name = recipe.name().toString();
    if (!recipe.keywords().isEmpty() && !Operations.lacksMethod(recipe.step(), args, name)) {
      throw new ClassCastException("Java has no keyword arguments; give " + recipe.keywords().keySet() + " by position");
    }
    return switch (recipe.step()) {
      case "call" -> targets.get(recipe.name()).call(args);
      case "observe" -> Observation.of(targets.get(recipe.name()), (List<?>) args.get(0), (List<?>) args.get(1));
      case "callback" -> new Callback(name, null, null);
      case "lambda" -> new Callback(name, new Lambda((List<?>) args.get(0), (List<?>) args.get(1)), null);
      case "function" -> new Callback(name, null, targets.get(recipe.name()));
      case "pattern" -> Pattern.compile((args.get(1).equals("") ? "" : "(?" + args.get(1) + ")") + args.get(0));
      case "planned" -> Stream.concat(Stream.of(name), args.stream()).toList();
      case "trace" -> Sequences.trace(args.get(0), (List<?>) args.get(1));
      case "apply" -> {
        Sequences.trace(args.get(0), (List<?>) args.get(1));
        yield args.get(0);
      }
      case "part" -> part(args.get(0), args.get(1));
      case "entry" -> Packed.members(args.get(0), Packed.Form.OBJECTS).get(((Long) args.get(1)).intValue());
      case "compare" -> Comparisons.differences(args.get(0), args.get(1), (Boolean) args.get(2));
      case "same" -> Comparisons.areSame(args.get(0), args.get(1));
      case "classes" -> Comparisons.classes((List<?>) args.get(0));
      case "given" -> targets.get(recipe.name()).given(args.get(0), args.get(1));
      case "plainmethod" -> Operations.method(name, args);
      case "method" -> Operations.method(name, Operations.onObject(name, args));
      case "after" -> {
        Operations.method(name, Operations.onObject(name, args));
        yield args.get(0);
      }
      case "attribute" -> Operations.attribute(name, args.get(0));
      case "operator" -> Operations.operator(name, args.get(0), args.get(1));
      case "builtin" -> name.equals("undefined") ? null : Operations.builtin(name, args.get(0));
      default -> throw new Operations.Lacking(args.get(0), recipe.step());
    };
  }

  List<Object> arguments(Collection<?> values) throws ReflectiveOperationException {
    List<Object> built = new ArrayList<>(values.size());
    for (Object value : values) built.add(argument(value));
    return built;
  }

  private Object argument(Object value) throws ReflectiveOperationException {
    if (value instanceof Recipe recipe) return MADE_AS_WANTED.contains(recipe.step()) ? result(recipe) : plain(result(recipe));
    if (value instanceof Collection<?> items) return value instanceof Set ? new LinkedHashSet<>(arguments(items)) : arguments(items);
    if (!(value instanceof Map<?, ?> fields)) return value;
    Map<Object, Object> built = new LinkedHashMap<>();
    for (Map.Entry<?, ?> it : fields.entrySet()) built.put(argument(it.getKey()), argument(it.getValue()));
    return built;
  }

  /** A result as if mumt had sent it, but for its objects, enums, times and ordered collections. So an `int[]` can go on to a `List<Long>`. */
  static Object plain(Object value) {
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) return ((Number) value).longValue();
    if (value instanceof Float number) return number.doubleValue();
    if (value instanceof Character) return value.toString();
    if (Instances.isObject(value) || Parts.isScalar(value) || Containers.keepsOrder(value)) return value;
    if (Parts.isOptional(value)) return plain(Parts.opened(value));
    if (value instanceof Map<?, ?> fields) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      for (Map.Entry<?, ?> it : fields.entrySet()) copy.put(plain(it.getKey()), plain(it.getValue()));
      return copy;
    }
    Collection<Object> copy = value instanceof Set ? new LinkedHashSet<>() : new ArrayList<>();
    for (Object item : Containers.items(value)) copy.add(plain(item));
    return copy;
  }

  private static Object unwrapped(Object value) {
    return Parts.isOptional(value) ? unwrapped(Parts.opened(value)) : value;
  }

  private static Object part(Object whole, Object key) throws ReflectiveOperationException {
    if (!(whole instanceof Map<?, ?> fields)) return Containers.items(whole).get(((Long) key).intValue());
    // Text also stands for a character.
    for (Map.Entry<?, ?> it : fields.entrySet()) if (key.equals(Parts.isScalar(it.getKey()) ? String.valueOf(it.getKey()) : null)) return it.getValue();
    throw new NoSuchElementException("the result no longer has the key " + key);
  }
}
