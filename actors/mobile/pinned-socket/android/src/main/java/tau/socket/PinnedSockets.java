package tau.socket;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The contract of actors/mobile/socket.ts. It uses nothing of Android, so the tests run it on a plain JDK. */
public final class PinnedSockets {

    /** How long a close waits for what was sent before it. A dead network would hold a write for minutes. */
    private static final long LINGER_SECONDS = 2;

    private static final class Connection {

        final Socket plain = new Socket();
        final ExecutorService writer = Executors.newSingleThreadExecutor();
        volatile WebSocketStream stream;
    }

    private final Map<String, Connection> connections = new ConcurrentHashMap<>();
    private final Consumer<Map<String, String>> listener;

    public PinnedSockets(Consumer<Map<String, String>> listener) {
        this.listener = listener;
    }

    public void open(String id, String url, String keyName, String pin, int timeoutMs, int maxBytes) {
        Connection connection = new Connection();
        connections.put(id, connection);
        new Thread(() -> run(id, connection, url, new PinnedTls(keyName, pin), timeoutMs, maxBytes)).start();
    }

    /** Calls `done` with null once the data has been written, or with the reason why it was not. */
    public synchronized void send(String id, String data, Consumer<String> done) {
        Connection connection = connections.get(id);
        if (connection == null || connection.stream == null) {
            done.accept("The socket is not open");
            return;
        }
        connection.writer.execute(() -> {
            try {
                connection.stream.send(Base64.getDecoder().decode(data));
                done.accept(null);
            } catch (IOException | IllegalArgumentException failure) {
                done.accept(describe(failure));
            }
        });
    }

    public synchronized void close(String id) {
        Connection connection = connections.remove(id);
        if (connection == null) return;
        connection.writer.execute(() -> sendClose(connection));
        connection.writer.shutdown();
        new Thread(() -> {
            try (Socket closing = connection.plain) {
                connection.writer.awaitTermination(LINGER_SECONDS, TimeUnit.SECONDS);
            } catch (IOException | InterruptedException ignored) {
                // The socket is closed in any case, which also ends a write that is stuck.
            }
        }).start();
    }

    public void closeAll() {
        for (String id : connections.keySet()) close(id);
    }

    private static void sendClose(Connection connection) {
        try {
            if (connection.stream != null) connection.stream.sendClose();
        } catch (IOException gone) {
            // The other end has closed first.
        }
    }

    private void run(String id, Connection connection, String address, PinnedTls tls, int timeoutMs, int maxBytes) {
        String problem = null;
        String detail = null;
        try {
            URI url = new URI(address);
            String host = url.getHost().replaceAll("^\\[|\\]$", "");
            connection.plain.connect(new InetSocketAddress(host, url.getPort() < 0 ? 443 : url.getPort()), timeoutMs);
            connection.plain.setTcpNoDelay(true);
            connection.plain.setSoTimeout(timeoutMs);
            Socket secure = tls.secure(connection.plain, host);
            connection.stream = new WebSocketStream(secure, url, maxBytes);
            // From here on, the link's own pings find a dead connection.
            secure.setSoTimeout(0);
            emit(id, "opened", "key", tls.key);
            for (byte[] message; (message = connection.stream.read()) != null; ) {
                emit(id, "message", "data", Base64.getEncoder().encodeToString(message));
            }
        } catch (Exception failure) {
            if (connection.stream == null) {
                problem = tls.problemBehind(failure);
                detail = describe(failure);
            }
        }
        close(id);
        emit(id, "closed", "problem", problem, "detail", detail);
    }

    private static String describe(Exception failure) {
        return failure.getMessage() == null ? "The connection ended" : failure.getMessage();
    }

    private void emit(String id, String type, String... fields) {
        Map<String, String> event = new HashMap<>();
        event.put("id", id);
        event.put("type", type);
        for (int at = 0; at < fields.length; at += 2) {
            if (fields[at + 1] != null) event.put(fields[at], fields[at + 1]);
        }
        listener.accept(event);
    }
}
