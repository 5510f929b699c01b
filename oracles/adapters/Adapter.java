import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** The line protocol that the Java oracles share. */
abstract class Adapter {
  private long built;

  /** Decodes the input, counting each value as it is built, and returns whether it was accepted. */
  abstract boolean accepts(byte[] input);

  final void count() {
    built++;
  }

  final <T> T counted(T value) {
    count();
    return value;
  }

  final void serve(String version) throws IOException {
    System.out.println(version);
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      built = 0;
      boolean accepted;
      try {
        accepted = accepts(HexFormat.of().parseHex(line));
      } catch (StackOverflowError tooDeep) {
        accepted = false;
      }
      System.out.print((accepted ? "ok " : "rejected ") + built + "\n");
    }
  }
}
