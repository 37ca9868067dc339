package mumt;

import java.util.HashMap;
import java.util.Map;

/** Why a function cannot be loaded, as the reply that says so. */
final class LoadError extends Exception {
  private static final long serialVersionUID = 1;
  final transient Map<String, Object> reply = new HashMap<>();

  LoadError(String message, String key, Object detail) {
    reply.putAll(Map.of("error", message, key, detail));
  }
}
