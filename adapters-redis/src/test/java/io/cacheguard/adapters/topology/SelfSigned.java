package io.cacheguard.adapters.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.cacheguard.testkit.server.RedisServer;
import io.lettuce.core.SslOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** A key and certificate for {@code localhost}, which serve a Redis and its clients alike. */
public final class SelfSigned {
    private static final String PASSWORD = "changeit";

    private final Path folder;
    private final KeyStore store;

    public SelfSigned(Path folder) throws IOException, GeneralSecurityException, InterruptedException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process process = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-alias",
                        "redis",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=dns:localhost",
                        "-keystore",
                        "keys.p12",
                        "-storepass",
                        PASSWORD)
                .directory(folder.toFile())
                .start();
        assertThat(process.waitFor()).isZero();
        this.folder = folder;
        this.store = KeyStore.getInstance(folder.resolve("keys.p12").toFile(), PASSWORD.toCharArray());
    }

    /** Starts a server that also speaks TLS on that port, to clients with this certificate. */
    public RedisServer startRedis(int tlsPort) throws IOException, GeneralSecurityException {
        String certificate = pem("CERTIFICATE", store.getCertificate("redis").getEncoded());
        String key =
                pem("PRIVATE KEY", store.getKey("redis", PASSWORD.toCharArray()).getEncoded());
        return RedisServer.start(
                "--tls-port",
                "" + tlsPort,
                "--tls-cert-file",
                certificate,
                "--tls-key-file",
                key,
                "--tls-ca-cert-file",
                certificate);
    }

    /** Returns the options of a client that shows the certificate, and does not trust it. */
    public SslOptions wary() throws GeneralSecurityException {
        KeyManagerFactory identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        identity.init(store, PASSWORD.toCharArray());
        return SslOptions.builder().keyManager(identity).build();
    }

    public SslOptions trusting() throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        return wary().mutate().trustManager(trust).build();
    }

    private String pem(String type, byte[] content) throws IOException {
        String text = "-----BEGIN %s-----%n%s%n-----END %1$s-----%n"
                .formatted(type, Base64.getMimeEncoder().encodeToString(content));
        return Files.writeString(Files.createTempFile(folder, "tls", ".pem"), text)
                .toString();
    }
}
