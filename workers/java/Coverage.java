package mumt;

import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The marks in the code under test, and which of them calls reach for the first time. */
final class Coverage {
  /** `line` is 0 for a branch within one. */
  private record Site(String method, int line) {}

  private static final List<Site> SITES = new ArrayList<>();
  private static final List<Integer> FRESH = new ArrayList<>();
  private static final Set<Integer> REPORTED = new HashSet<>();
  private static volatile boolean[] isReached = new boolean[1024];

  private Coverage() {}

  static synchronized void clear() {
    SITES.clear();
    forget();
  }

  static synchronized int addSite(String method, int line) {
    if (SITES.size() == isReached.length) isReached = java.util.Arrays.copyOf(isReached, 2 * SITES.size());
    SITES.add(new Site(method, line));
    return SITES.size() - 1;
  }

  static void reach(int site) {
    if (!isReached[site]) note(site);
  }

  private static synchronized void note(int site) {
    isReached[site] = true;
    FRESH.add(site);
  }

  static synchronized void forget() {
    isReached = new boolean[isReached.length];
    FRESH.clear();
    REPORTED.clear();
  }

  /** The names that sites have for this code. */
  static Set<String> namesOf(List<? extends Executable> code) {
    Set<String> names = new HashSet<>();
    for (Executable it : code) {
      Class<?> result = it instanceof Method method ? method.getReturnType() : void.class;
      String descriptor = MethodType.methodType(result, it.getParameterTypes()).toMethodDescriptorString();
      names.add(it.getDeclaringClass().getName() + "." + (it instanceof Method ? it.getName() : "<init>") + descriptor);
    }
    return names;
  }

  /** The lines of `own` methods by their numbers, and all else as negative numbers. */
  static synchronized List<Integer> newFeatures(Set<String> own) {
    List<Integer> features = new ArrayList<>();
    for (int at : FRESH) {
      Site site = SITES.get(at);
      int feature = site.line() > 0 && own.contains(site.method()) ? site.line() : -1 - at;
      if (REPORTED.add(feature)) features.add(feature);
    }
    FRESH.clear();
    return features;
  }

  /** The reply that goes before the outcomes. */
  static synchronized Map<String, Object> report(List<List<Integer>> reached, Set<String> own, String file) {
    Set<Integer> lines = new TreeSet<>();
    for (Site site : SITES) if (site.line() > 0 && own.contains(site.method())) lines.add(site.line());
    Map<String, Object> report = new HashMap<>(Map.of("reached", reached));
    if (file != null && !lines.isEmpty()) report.put("own", Map.of("file", file, "lines", List.copyOf(lines)));
    return report;
  }
}
