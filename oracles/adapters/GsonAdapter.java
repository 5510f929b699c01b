import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Properties;

/** Makes oracles of Gson's JsonParser and fromJson, which are lenient whatever the setting. */
final class GsonAdapter extends Adapter {
  private static final String MAVEN_PROPERTIES =
      "/META-INF/maven/com.google.code.gson/gson/pom.properties";

  private final Gson gson = new Gson();
  private final Optional<Class<? extends Field>> type;
  private JsonElement tree;
  private Field field;

  private GsonAdapter(String way) {
    type = Field.named(way);
  }

  public static void main(String[] arguments) throws IOException {
    var build = new Properties();
    try (InputStream stream = JsonParser.class.getResourceAsStream(MAVEN_PROPERTIES)) {
      build.load(stream);
    }
    new GsonAdapter(arguments[0]).serve(build.getProperty("version"));
  }

  @Override
  boolean accepts(byte[] input) {
    var text = new String(input, StandardCharsets.UTF_8);
    try (JsonReader reader = new CountingReader(text)) {
      if (type.isPresent()) {
        field = gson.fromJson(text, type.get());
        return counted(field) != null;
      }
      tree = JsonParser.parseReader(reader);
      return reader.peek() == JsonToken.END_DOCUMENT;
    } catch (IOException | JsonParseException | NumberFormatException rejection) {
      return false;
    }
  }

  @Override
  Optional<String> value() {
    return Optional.of(type.isPresent() ? field.text() : TreeText.of(tree, GsonAdapter::kindOf));
  }

  /** A number keeps its digits until it is asked for as some type. */
  private static TreeText.Kind<JsonElement> kindOf(JsonElement node) {
    if (node.isJsonArray()) {
      return new TreeText.Items<>(node.getAsJsonArray().iterator());
    }
    if (node.isJsonObject()) {
      return new TreeText.Members<>(node.getAsJsonObject().entrySet().iterator());
    }
    if (node.isJsonNull()) {
      return new TreeText.Literal<>("null");
    }
    String text = node.getAsString();
    boolean isString = node.getAsJsonPrimitive().isString();
    return new TreeText.Literal<>(isString ? TreeText.quoted(text) : text);
  }

  /** Sees each value as the tree takes it. The tree takes numbers as strings. */
  private final class CountingReader extends JsonReader {
    CountingReader(String text) {
      super(new StringReader(text));
    }

    @Override
    public void beginArray() throws IOException {
      super.beginArray();
      count();
    }

    @Override
    public void beginObject() throws IOException {
      super.beginObject();
      count();
    }

    @Override
    public String nextString() throws IOException {
      return counted(super.nextString());
    }

    @Override
    public boolean nextBoolean() throws IOException {
      return counted(super.nextBoolean());
    }

    @Override
    public void nextNull() throws IOException {
      super.nextNull();
      count();
    }
  }
}
