package tau.socket;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.Collections;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** The TLS handshake of one connection. With a key name it checks the host's key, and otherwise the certificate. */
final class PinnedTls implements X509TrustManager {

    private final String keyName;
    private final String pin;
    /** The pin of the key that the host has shown, if it was asked for its key. */
    String key;

    /** Without a pin, any key is accepted, and the digits of a pairing check it. */
    PinnedTls(String keyName, String pin) {
        this.keyName = keyName;
        this.pin = pin;
    }

    SSLSocket secure(Socket plain, String host) throws IOException, GeneralSecurityException {
        // A context of its own has no session to resume, which would skip the check.
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, keyName == null ? null : new TrustManager[] { this }, null);
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        if (keyName == null) parameters.setEndpointIdentificationAlgorithm("HTTPS");
        else parameters.setServerNames(Collections.singletonList(new SNIHostName(keyName)));
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    /** Says which kind of problem kept the connection from opening. */
    String problemBehind(Throwable failure) {
        if (key != null && pin != null && !pin.equals(key)) return "key-changed";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CertificateException) return "untrusted";
        }
        return "unreachable";
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        try {
            // Only the first certificate counts, since the handshake proves possession of no other key.
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(chain[0].getPublicKey().getEncoded());
            key = Base64.getUrlEncoder().withoutPadding().encodeToString(hash);
        } catch (GeneralSecurityException failure) {
            throw new CertificateException(failure);
        }
        if (pin != null && !pin.equals(key)) throw new CertificateException("The host has a different key");
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("This is a client");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
