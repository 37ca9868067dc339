package mumt;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** What a call does beside giving its result. */
final class Observation {
  private static final int DEEPEST = 6;

  private Observation() {}

  /** The arguments at `places`; then what it printed, its warnings, the types in its result, its error's codes, and its changes to the module. */
  static List<Object> of(Target target, List<?> args, List<?> places) throws ReflectiveOperationException {
    List<Object> converted = new ArrayList<>();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Set<String> types = new TreeSet<>();
    PrintStream usual = System.out;
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      addTypes(target.call(args, converted), 0, types);
    } catch (InvocationTargetException error) {
      return Arrays.asList(new Object[places.size() + 5]);
    } finally {
      System.setOut(usual);
    }
    List<Object> told = new ArrayList<>();
    for (Object place : places) {
      Object own = converted.get(((Long) place).intValue());
      boolean canChange = own != null && (own.getClass().isArray() || own instanceof Collection || own instanceof Map || own instanceof Appendable);
      told.add(canChange || (own == args.get(((Long) place).intValue()) && Instances.isObject(own)) ? own : null);
    }
    told.addAll(Arrays.asList(printed.toString(StandardCharsets.UTF_8), null, List.copyOf(types), null, null));
    return told;
  }

  /** What callers can tell apart, and mumt's values cannot. */
  private static void addTypes(Object value, int depth, Set<String> types) {
    if (value instanceof Optional<?> optional) {
      types.add("Optional");
      addTypes(optional.orElse(null), depth, types);
    } else if (value instanceof BigDecimal number) types.add("BigDecimal of scale " + number.scale());
    else if (value instanceof Number && Types.isJdk(value.getClass())) types.add(value.getClass().getSimpleName());
    else if (value instanceof Map<?, ?> map && Types.isJdk(map.getClass())) {
      addTypes(map.keySet(), depth, types);
      addTypes(map.values(), depth, types);
    } else if (value instanceof Collection<?> items && Types.isJdk(items.getClass()) && depth < DEEPEST) {
      if (items instanceof SortedSet<?> sorted && sorted.size() > 1 && Parts.isScalar(sorted.first())) types.add("sorted from " + sorted.first());
      for (Object item : items) addTypes(item, depth + 1, types);
    }
  }
}
