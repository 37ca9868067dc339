package mumt;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.BaseStream;

/** Opens the values that only hold others: arrays, collections and streams. */
final class Containers {
  private static final int MOST_ITEMS = 5_000_000;

  private Containers() {}

  /** Null if the value is no sequence. */
  static List<Object> items(Object value) {
    if (value instanceof Iterable<?> items) return drain(items.iterator());
    if (value instanceof BaseStream<?, ?> stream) return drain(stream.iterator());
    boolean isList = value instanceof Map.Entry || (value != null && value.getClass().isArray());
    return isList ? Collections.unmodifiableList((List<?>) Parts.opened(value)) : null;
  }

  /** Whether it is a collection of the JDK's that decides the order of its items, and so must be passed on as it is. */
  static boolean keepsOrder(Object value) {
    boolean isOrdered = value instanceof SortedMap || value instanceof SortedSet || value instanceof Queue;
    return isOrdered && Parts.isContainer(value);
  }

  static List<Object> drain(Iterator<?> items) {
    List<Object> all = new ArrayList<>();
    while (items.hasNext() && all.size() <= MOST_ITEMS) all.add(items.next());
    if (all.size() > MOST_ITEMS) throw new UnsupportedOperationException("the result is too large: the limit is " + MOST_ITEMS + " items");
    return all;
  }
}
