package tau.socket;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Base64;

/**
 * The client's side of RFC 6455, for binary messages only. Android has no WebSocket of its own, and OkHttp's refuses to
 * send more than 16 MiB, which is less than an attachment may have.
 */
final class WebSocketStream {

    private static final int CONTINUATION = 0, BINARY = 2, CLOSE = 8, PING = 9, PONG = 10;
    private static final int MAX_HEADER_BYTES = 16 * 1024;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final DataInputStream in;
    private final OutputStream out;
    private final int maxBytes;

    /** Returns once the server has accepted the upgrade. */
    WebSocketStream(Socket socket, URI url, int maxBytes) throws IOException {
        this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        this.out = socket.getOutputStream();
        this.maxBytes = maxBytes;
        String request = String.join(
            "\r\n",
            "GET " + url.getRawPath() + " HTTP/1.1",
            "Host: " + url.getRawAuthority(),
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: " + Base64.getEncoder().encodeToString(randomBytes(16)),
            "\r\n"
        );
        out.write(request.getBytes(StandardCharsets.US_ASCII));
        StringBuilder header = new StringBuilder();
        while (header.indexOf("\r\n\r\n", header.length() - 4) < 0) {
            if (header.length() > MAX_HEADER_BYTES) throw new IOException("The answer is too long");
            header.append((char) in.readUnsignedByte());
        }
        if (header.indexOf("HTTP/1.1 101") != 0) throw new IOException("The server did not accept the link");
    }

    /** Returns the next message, or null once the server has closed the connection. */
    byte[] read() throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        while (true) {
            int first = in.readUnsignedByte();
            int opcode = first & 0x7f;
            long length = in.readUnsignedByte();
            if (length > 127) throw new IOException("The server sent a masked frame");
            if (length == 126) length = in.readUnsignedShort();
            else if (length == 127) length = in.readLong();
            if (length < 0 || length > maxBytes - message.size()) throw new IOException("The message is too large");
            byte[] payload = new byte[(int) length];
            in.readFully(payload);
            if (opcode == CLOSE) return null;
            if (opcode == PING) write(PONG, payload);
            else if (opcode == BINARY || opcode == CONTINUATION) {
                message.write(payload);
                if (first >= 0x80) return message.toByteArray();
            } else if (opcode != PONG) throw new IOException("The server sent a message that is not binary");
        }
    }

    void send(byte[] message) throws IOException {
        write(BINARY, message);
    }

    void sendClose() throws IOException {
        write(CLOSE, new byte[0]);
    }

    private synchronized void write(int opcode, byte[] payload) throws IOException {
        ByteBuffer frame = ByteBuffer.allocate(payload.length + 14).put((byte) (0x80 | opcode));
        if (payload.length < 126) frame.put((byte) (0x80 | payload.length));
        else if (payload.length < 65536) frame.put((byte) (0x80 | 126)).putShort((short) payload.length);
        else frame.put((byte) (0x80 | 127)).putLong(payload.length);
        byte[] mask = randomBytes(4);
        frame.put(mask);
        for (int at = 0; at < payload.length; at++) frame.put((byte) (payload[at] ^ mask[at % 4]));
        out.write(frame.array(), 0, frame.position());
    }

    private static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
