package mumt;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The steps for the comparisons that the states of objects cannot settle. */
final class Comparisons {
  private Comparisons() {}

  /** The numbers of two objects, side by side, unless anything else differs. */
  static Object differences(Object left, Object right, boolean isApproximate) {
    Comparison comparison = new Comparison(isApproximate, null);
    Map<String, Object> found = new LinkedHashMap<>();
    if (!comparison.areAlike(left, right)) return found;
    List<Comparison.Pair> pairs = comparison.numbers;
    found.put("numbers", List.of(pairs.stream().map(Comparison.Pair::left).toList(), pairs.stream().map(Comparison.Pair::right).toList()));
    found.put("unread", comparison.unread);
    return found;
  }

  /** Whether they are surely equal, and neither null nor empty. */
  static boolean areSame(Object left, Object right) {
    Comparison comparison = new Comparison(false, null);
    return isSomething(left)
        && comparison.areAlike(left, right)
        && comparison.unread == null
        && comparison.numbers.stream().allMatch(pair -> pair.left().equals(pair.right()) && !pair.left().equals(Double.NaN));
  }

  private static boolean isSomething(Object value) {
    if (value instanceof String text) return !text.isEmpty();
    if (value instanceof Collection<?> items) return !items.isEmpty();
    return value instanceof Number || value instanceof Boolean || Instances.isObject(value);
  }

  /** For each item the place of the first that equals it; or what could not be read. */
  static Object classes(List<?> items) {
    List<Integer> places = new ArrayList<>();
    for (Object item : items) {
      int first = 0;
      for (; first < places.size(); first++) {
        Comparison comparison = new Comparison(false, null);
        if (places.get(first) != first || !comparison.areAlike(items.get(first), item) || comparison.gap() > 0) continue;
        if (comparison.unread != null) return comparison.unread;
        break;
      }
      places.add(first);
    }
    return places;
  }
}
