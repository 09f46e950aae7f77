package dev.reprise.internal.net;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Shorts;
import dev.reprise.api.RepriseException;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.util.HexFormat;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509TrustManager;
import javax.security.auth.x500.X500Principal;

/**
 * A key that is made for one job and never leaves the heap.
 *
 * @param hash that of its certificate, which peers may pin
 */
record JobKey(SSLContext context, byte[] hash) {
    // The tags of DER, the encoding of certificates.
    private static final int INTEGER = 0x02;
    private static final int BIT_STRING = 0x03;
    private static final int OBJECT_IDENTIFIER = 0x06;
    private static final int UTC_TIME = 0x17;
    private static final int GENERALIZED_TIME = 0x18;
    private static final int SEQUENCE = 0x30;

    /** The identifier 1.2.840.10045.4.3.2. */
    private static final String ECDSA_WITH_SHA256 = "2a8648ce3d040302";

    static JobKey make() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair keys = generator.generateKeyPair();
            X509Certificate certificate = certify(keys);
            return new JobKey(
                    new Identity(keys.getPrivate(), certificate).context(new NoAuthority()), hashOf(certificate));
        } catch (GeneralSecurityException e) {
            throw new RepriseException("this JVM cannot make a key to encrypt the traffic between hosts: " + e, e);
        }
    }

    static byte[] hashOf(Certificate certificate) throws CertificateEncodingException {
        return Hashing.sha256().hashBytes(certificate.getEncoded()).asBytes();
    }

    /**
     * The least that RFC 5280 allows, since the JDK has no public class that writes a certificate. It is valid at all
     * times, so that the hosts' clocks need not agree.
     */
    private static X509Certificate certify(KeyPair keys) throws GeneralSecurityException {
        byte[] serial = element(INTEGER, new byte[] {1});
        byte[] algorithm =
                element(SEQUENCE, element(OBJECT_IDENTIFIER, HexFormat.of().parseHex(ECDSA_WITH_SHA256)));
        byte[] rank = new X500Principal("CN=a rank of Reprise").getEncoded();
        byte[] validity = element(
                SEQUENCE,
                element(UTC_TIME, "500101000000Z".getBytes(StandardCharsets.US_ASCII)),
                element(GENERALIZED_TIME, "99991231235959Z".getBytes(StandardCharsets.US_ASCII)));
        byte[] statement = element(
                SEQUENCE,
                serial,
                algorithm,
                rank,
                validity,
                rank,
                keys.getPublic().getEncoded());

        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(keys.getPrivate());
        signer.update(statement);
        byte[] unusedBits = {0};
        byte[] signed = element(SEQUENCE, statement, algorithm, element(BIT_STRING, unusedBits, signer.sign()));
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(signed));
    }

    /** A tag, a length in its shortest form, and less than 64 KiB of content. */
    private static byte[] element(int tag, byte[]... parts) {
        byte[] content = Bytes.concat(parts);
        int length = content.length;
        if (length < 0x80) {
            return Bytes.concat(new byte[] {(byte) tag, (byte) length}, content);
        }
        byte[] digits = length < 0x100 ? new byte[] {(byte) length} : Shorts.toByteArray((short) length);
        return Bytes.concat(new byte[] {(byte) tag, (byte) (0x80 | digits.length)}, digits, content);
    }

    /**
     * Lets any certificate through the engine's handshake. No authority has signed a job's keys: {@link TlsChannel}
     * checks the pin and the job's secret before it moves a byte of data.
     */
    private static final class NoAuthority implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
