package mumt;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a sequence of calls on one object. */
final class Sequences {
  private Sequences() {}

  /** Each call's result, or the class of its error. A call is a list of the method's name and the arguments. */
  static List<Object> trace(Object subject, List<?> calls) throws ReflectiveOperationException {
    List<Object> results = new ArrayList<>();
    for (Object call : calls) {
      List<Object> args = new ArrayList<>((List<?>) call);
      String name = (String) args.set(0, subject);
      try {
        Object result = Operations.method(name, args);
        // The next call may change a collection, so it is copied.
        results.add(result == subject ? Map.of("self", true) : Recipes.plain(result));
      } catch (InvocationTargetException error) {
        results.add(Map.of("error", error.getCause().getClass().getSimpleName()));
      }
    }
    return results;
  }
}
