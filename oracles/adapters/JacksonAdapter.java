import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.Versioned;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.node.ValueNode;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Optional;

/**
 * Makes oracles of Jackson with its default settings. The argument names the way. For Jackson 3,
 * language.rs replaces the names that differ.
 */
final class JacksonAdapter extends Adapter {
  private final String way;
  private final Optional<Class<? extends Field>> type;
  private ObjectMapper binder;
  private JsonNode tree;
  private Field field;

  private JacksonAdapter(String way) {
    this.way = way;
    type = Field.named(way);
  }

  public static void main(String[] arguments) throws IOException {
    var adapter = new JacksonAdapter(arguments[0]);
    adapter.binder = "tokens".equals(adapter.way) ? null : adapter.mapper();
    Versioned library = adapter.binder == null ? new JsonFactory() : adapter.binder;
    adapter.serve(library.version().toString());
  }

  /** Each input gets its own: a name that a factory remembers can match one that is not UTF-8. */
  private ObjectMapper mapper() {
    return JsonMapper.builder().nodeFactory(new CountingNodes()).build();
  }

  @Override
  boolean accepts(byte[] input) {
    try {
      if (type.isPresent()) {
        // One mapper serves all inputs, since it is slow to learn a class.
        field = binder.readValue(new JsonFactory().createParser(input), type.get());
        return counted(field) != null;
      }
      if ("tree".equals(way)) {
        tree = mapper().readTree(input);
        return !tree.isMissingNode();
      }
      readTokens(input);
      return true;
    } catch (IOException rejection) {
      return false;
    }
  }

  @Override
  Optional<String> value() {
    if (type.isPresent()) {
      return Optional.of(field.text());
    }
    return Optional.ofNullable(tree).map(root -> TreeText.of(root, JacksonAdapter::kindOf));
  }

  private static TreeText.Kind<JsonNode> kindOf(JsonNode node) {
    if (node.isArray()) {
      return new TreeText.Items<>(node.iterator());
    }
    if (node.isObject()) {
      return new TreeText.Members<>(node.fields());
    }
    if (node.isDouble()) {
      return new TreeText.Literal<>(TreeText.shortest(node.doubleValue()));
    }
    String text = node.isNull() ? "null" : node.asText();
    return new TreeText.Literal<>(node.isTextual() ? TreeText.quoted(text) : text);
  }

  private void readTokens(byte[] input) throws IOException {
    try (JsonParser parser = new JsonFactory().createParser(input)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token.isScalarValue() || token.isStructStart()) {
          count();
        }
      }
    }
  }

  /** Sees each node as it is made, so neither an error nor a repeated member hides one. */
  private final class CountingNodes extends JsonNodeFactory {
    private static final long serialVersionUID = 1;

    @Override
    public ArrayNode arrayNode() {
      return counted(super.arrayNode());
    }

    @Override
    public ObjectNode objectNode() {
      return counted(super.objectNode());
    }

    @Override
    public TextNode textNode(String value) {
      return counted(super.textNode(value));
    }

    @Override
    public BooleanNode booleanNode(boolean value) {
      return counted(super.booleanNode(value));
    }

    @Override
    public NullNode nullNode() {
      return counted(super.nullNode());
    }

    @Override
    public NumericNode numberNode(int value) {
      return counted(super.numberNode(value));
    }

    @Override
    public NumericNode numberNode(long value) {
      return counted(super.numberNode(value));
    }

    @Override
    public ValueNode numberNode(BigInteger value) {
      return counted(super.numberNode(value));
    }

    @Override
    public NumericNode numberNode(double value) {
      return counted(super.numberNode(value));
    }
  }
}
