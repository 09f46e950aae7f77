package dev.reprise.testing;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * The cable of {@link TwoHosts#tapped}: a process that carries packets between two TUN devices. It writes all TCP data
 * to a file, and flips one bit at a given offset of any stream that is so long. It mends the checksum, or TCP would
 * only send the packet again.
 *
 * <p>Arguments: the names of the two devices, the file, and the offset.
 */
final class Wiretap {
    private static final int O_RDWR = 2;
    private static final long TUNSETIFF = 0x400454ca;
    private static final short TUN_WITHOUT_PACKET_INFO = 0x1001;
    private static final int TCP = 6;
    private static final int SYN = 2;

    private static final MethodHandle OPEN = function("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
    private static final MethodHandle IOCTL =
            function("ioctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS));
    private static final FunctionDescriptor TRANSFER = FunctionDescriptor.of(JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG);
    private static final MethodHandle READ = function("read", TRANSFER);
    private static final MethodHandle WRITE = function("write", TRANSFER);

    private final OutputStream capture;
    private final long flipAt;

    /** By pair of ports, the sequence number of a stream's first byte. */
    private final Map<Integer, Integer> origins = new HashMap<>();

    private Wiretap(OutputStream capture, long flipAt) {
        this.capture = capture;
        this.flipAt = flipAt;
    }

    public static void main(String[] arguments) throws Throwable {
        Wiretap tap = new Wiretap(new FileOutputStream(arguments[2]), Long.parseLong(arguments[3]));
        int near = device(arguments[0]);
        int far = device(arguments[1]);
        Thread.ofPlatform().daemon().start(() -> tap.carry(near, far));
        Thread.ofPlatform().daemon().start(() -> tap.carry(far, near));
        System.out.println("ready");
        System.in.readAllBytes();
    }

    private static int device(String name) throws Throwable {
        MemorySegment request = Arena.global().allocate(40, Long.BYTES);
        request.setString(0, name);
        request.set(JAVA_SHORT, 16, TUN_WITHOUT_PACKET_INFO);
        int descriptor = (int) OPEN.invokeExact(Arena.global().allocateFrom("/dev/net/tun"), O_RDWR);
        if (descriptor < 0 || (int) IOCTL.invokeExact(descriptor, TUNSETIFF, request) < 0) {
            throw new IOException("cannot make a device with /dev/net/tun");
        }
        return descriptor;
    }

    private void carry(int from, int to) {
        MemorySegment packet = Arena.global().allocate(1 << 16);
        try {
            for (long bytes; (bytes = (long) READ.invokeExact(from, packet, packet.byteSize())) > 0; ) {
                inspect(packet.asByteBuffer().limit((int) bytes));
                // A device that is not up yet refuses the packet, which is then lost as on any cable.
                long _ = (long) WRITE.invokeExact(to, packet, bytes);
            }
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private synchronized void inspect(ByteBuffer ip) throws IOException {
        if (ip.get(0) >> 4 != 4 || ip.get(9) != TCP) {
            return;
        }
        ByteBuffer tcp = ip.position(4 * (ip.get(0) & 0xf)).slice();
        int ports = tcp.getInt(0);
        int sequence = tcp.getInt(4);
        if ((tcp.get(13) & SYN) != 0) {
            origins.put(ports, sequence + 1);
            return;
        }
        int header = 4 * (tcp.get(12) >> 4 & 0xf);
        byte[] data = new byte[tcp.limit() - header];
        tcp.get(header, data);
        capture.write(data);

        long offset = flipAt - (sequence - origins.getOrDefault(ports, sequence));
        if (offset >= 0 && offset < data.length) {
            int index = header + (int) offset;
            tcp.put(index, (byte) (tcp.get(index) ^ 1));
            int weight = index % 2 == 0 ? 0x100 : 1;
            int change = (tcp.get(index) & 1) == 1 ? weight : -weight;
            // The checksum is the negative of the sum of all 16-bit words, modulo 0xffff.
            tcp.putChar(16, (char) Math.floorMod(tcp.getChar(16) - change, 0xffff));
        }
    }

    private static MethodHandle function(String name, FunctionDescriptor type) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type);
    }
}
