package dev.reprise.internal.bootstrap;

import com.google.common.net.HostAndPort;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * The connection to a PMI-1 manager that gives a port and an id in place of a descriptor, as {@code -pmi-port} does.
 */
final class PmiPort implements Pmi.Lines {
    private final Socket socket;
    private final BufferedReader in;

    PmiPort(HostAndPort address, Deadline deadline) throws IOException {
        socket = new Socket();
        socket.connect(new InetSocketAddress(address.getHost(), address.getPort()), deadline.millisLeft());
        socket.setTcpNoDelay(true);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.ISO_8859_1));
    }

    @Override
    public void write(String line) throws IOException {
        socket.getOutputStream().write((line + "\n").getBytes(StandardCharsets.ISO_8859_1));
    }

    @Override
    public String read(Deadline deadline) throws IOException {
        socket.setSoTimeout(deadline.millisLeft());
        String line = in.readLine();
        if (line == null) {
            throw new EOFException("the process manager has hung up");
        }
        return line;
    }
}
