import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.stream.Collectors;
import tau.socket.PinnedSockets;

/** Takes the place of the Capacitor plugin class: calls come in, and events go out, as lines of tab-separated fields. */
public final class SocketDriver {

    public static void main(String[] arguments) throws Exception {
        PinnedSockets sockets = new PinnedSockets(SocketDriver::print);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] call = line.split("\t", -1);
            switch (call[0]) {
                case "open" -> sockets.open(
                    call[1], call[2], orNull(call[3]), orNull(call[4]), Integer.parseInt(call[5]), Integer.parseInt(call[6])
                );
                case "send" -> sockets.send(
                    call[1], call[2], (failure) -> print(Map.of("answers", call[3], "failure", failure == null ? "" : failure))
                );
                case "close" -> sockets.close(call[1]);
                default -> sockets.closeAll();
            }
        }
        System.exit(0);
    }

    private static String orNull(String field) {
        return field.isEmpty() ? null : field;
    }

    private static void print(Map<String, String> fields) {
        System.out.println(
            fields.entrySet().stream()
                .map((field) -> field.getKey() + "\t" + field.getValue().replaceAll("\\s", " "))
                .collect(Collectors.joining("\t"))
        );
    }
}
