package mumt;

import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.BaseStream;

/** Opens the values that only hold others: optionals, arrays, collections and streams. */
final class Containers {
  private static final int MOST_ITEMS = 5_000_000;

  private Containers() {}

  static boolean isOptional(Object value) {
    return value instanceof Optional || value instanceof OptionalDouble || value instanceof OptionalInt || value instanceof OptionalLong;
  }

  static Object content(Object optional) {
    if (optional instanceof OptionalDouble it) return it.isPresent() ? it.getAsDouble() : null;
    if (optional instanceof OptionalInt it) return it.isPresent() ? it.getAsInt() : null;
    if (optional instanceof OptionalLong it) return it.isPresent() ? it.getAsLong() : null;
    return ((Optional<?>) optional).orElse(null);
  }

  /** Null if the value is no sequence. */
  static List<Object> items(Object value) {
    if (value instanceof Map.Entry<?, ?> entry) return Arrays.asList(entry.getKey(), entry.getValue());
    if (value instanceof Iterable<?> items) return drain(items.iterator());
    if (value instanceof BaseStream<?, ?> stream) return drain(stream.iterator());
    if (value == null || !value.getClass().isArray()) return null;
    // An array may be large, so its items are boxed only as they are read.
    return new AbstractList<>() {
      @Override
      public Object get(int at) {
        return Array.get(value, at);
      }

      @Override
      public int size() {
        return Array.getLength(value);
      }
    };
  }

  static List<Object> drain(Iterator<?> items) {
    List<Object> all = new ArrayList<>();
    while (items.hasNext() && all.size() <= MOST_ITEMS) all.add(items.next());
    if (all.size() > MOST_ITEMS) throw new UnsupportedOperationException("the result is too large: the limit is " + MOST_ITEMS + " items");
    return all;
  }
}
