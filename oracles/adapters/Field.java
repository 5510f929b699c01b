import java.util.Optional;

/** A class with one typed field, as a service declares it. */
abstract class Field {
  /** The member v as JSON text, if the decoder has set the field. */
  abstract Optional<String> member();

  final String text() {
    return member().map(value -> "{\"v\":" + value + "}").orElse("{}");
  }

  /** The class of the way "int" or "string". */
  static Optional<Class<? extends Field>> named(String way) {
    return switch (way) {
      case "int" -> Optional.of(OfInteger.class);
      case "string" -> Optional.of(OfString.class);
      default -> Optional.empty();
    };
  }

  /** The field starts as an object that no decoder makes, which tells absent from null. */
  static final class OfInteger extends Field {
    private static final Integer ABSENT = Integer.MIN_VALUE;

    public Integer v = ABSENT;

    @Override
    Optional<String> member() {
      return v == ABSENT ? Optional.empty() : Optional.of(String.valueOf(v));
    }
  }

  /** The same for a string. */
  static final class OfString extends Field {
    private static final String ABSENT = new String();

    public String v = ABSENT;

    @Override
    Optional<String> member() {
      return v == ABSENT ? Optional.empty() : Optional.of(v == null ? "null" : TreeText.quoted(v));
    }
  }
}
