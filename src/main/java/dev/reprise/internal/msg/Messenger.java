package dev.reprise.internal.msg;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.api.RepriseException;
import dev.reprise.internal.transport.ControlTransport;
import dev.reprise.internal.transport.MessageHandler;
import dev.reprise.internal.transport.Transport;
import dev.reprise.internal.wire.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives all of one rank's messages. It always accepts what arrives, so nothing waits behind a message that
 * nobody receives; credit limits the senders instead. Ranks are world ranks here, and every method runs under the
 * progress lock.
 */
public final class Messenger implements MessageHandler {
    /** The credit that is divided among all senders. The next two constants bound each sender's share. */
    private static final int CREDIT_BYTES = 64 << 20;

    private static final int LEAST_WINDOW_BYTES = 256 << 10;
    private static final int MOST_WINDOW_BYTES = 4 << 20;

    /** A spinning caller polls control-only transports this rarely, since each system call would delay its data. */
    private static final int SPINS_PER_CONTROL_POLL = 32;

    private final int self;
    private final @Nullable Channel[] byRank;
    private final List<Channel> channels = new ArrayList<>();
    private final ArrayDeque<Channel> busy = new ArrayDeque<>();
    private final Stash stash = new Stash();
    private Transport[] all = {};
    /** How many transports at the start of {@link #all} carry data. The rest carry only control messages. */
    private int dataCount;

    private int spinsBeforeControl;
    private List<Transport> dataTransports = List.of();
    private List<ControlTransport> controlTransports = List.of();
    private @Nullable Listener listener;
    private Runnable wakeSleepers = () -> {};

    /** Set while channels are polled. A channel that enlists itself then has no new work, so nobody needs waking. */
    private boolean pollingChannels;

    private boolean crowded;

    /** Receives what arrives. It is called from inside a transport, so it may send, but must neither poll nor sever. */
    public interface Listener {
        void onControl(int peer, byte[] message);

        /** Handles one of a window's {@link Requests}. The frame is valid only during this call. */
        void onRequest(int peer, long context, long window, long frame);

        void onEnvelope(Envelope envelope);

        /** Reports that data is about to go to a peer, or has come from it, for the first time. */
        void onFirstUse(int peer);

        /** As {@link MessageHandler#onLost}. */
        void onLost(int peer, boolean established, String why);
    }

    public Messenger(int self, int size) {
        this.self = self;
        byRank = new Channel[size];
    }

    /** Says whether ranks outnumber cores. If so, streams do not take turns, because the peer may need this core. */
    public void setCrowded(boolean value) {
        crowded = value;
    }

    boolean isCrowded() {
        return crowded;
    }

    /** Sets the action that wakes sleeping waiters when a channel gets work. */
    public void onWork(Runnable wake) {
        wakeSleepers = wake;
    }

    /** Supplies the transports, once and before any message. The control transports are in order of preference. */
    public void connect(List<Transport> data, List<ControlTransport> control, Listener recipient) {
        dataTransports = data;
        controlTransports = control;
        all = Stream.concat(data.stream(), control.stream()).distinct().toArray(Transport[]::new);
        dataCount = data.size();
        listener = recipient;
    }

    /** Sends a control message. It needs no credit, so other traffic cannot hold up a cancel or news of a failure. */
    public void sendControl(int peer, byte[] message) {
        Channel channel = channel(peer);
        if (channel.absence() == null) {
            channel.control().send(Frame.CONTROL, 0, message);
        }
    }

    /** Returns the sender of one window's frames to a peer. */
    public Requests requests(int peer, long context, long window) {
        return new Requests(channel(peer), context, window);
    }

    /** Begins a send, which may end before this returns. The peer may be this rank. */
    public void post(int peer, Send send) {
        channel(peer).outbound().post(send);
    }

    /** Returns the short path to a peer. It is null if the peer has none, or while any transfer needs polling. */
    public @Nullable ShortPath shortPath(int peer) {
        Channel channel = byRank[peer];
        return channel != null && isIdle() ? channel.shortPath() : null;
    }

    /** Whether no transfer is under way that needs polls. */
    public boolean isIdle() {
        return busy.isEmpty();
    }

    /** Polls the transports, and moves a bounded amount. Returns 0 if nothing moved. */
    public int poll(boolean spinning) {
        // Control comes first, so that all data which had landed before a goodbye is delivered in the same poll.
        int work = dataCount == all.length || (spinning && --spinsBeforeControl > 0) ? 0 : pollControl();
        for (int i = 0; i < dataCount; i++) {
            work += all[i].poll();
        }

        return busy.isEmpty() ? work : work + pollChannels();
    }

    private int pollControl() {
        int work = 0;
        for (int i = dataCount; i < all.length; i++) {
            work += all[i].poll();
        }
        spinsBeforeControl = work > 0 ? 0 : SPINS_PER_CONTROL_POLL;
        return work;
    }

    private int pollChannels() {
        int work = 0;
        pollingChannels = true;
        for (int i = busy.size(); i > 0; i--) {
            Channel channel = busy.remove();
            work += channel.poll();
            channel.listed = channel.needsPolls();
            if (channel.listed) {
                busy.add(channel);
            }
        }
        pollingChannels = false;
        return work;
    }

    /** Drops registrations that are no longer used. It is called a few times a second. */
    public void tick() {
        channels.forEach(Channel::tick);
    }

    /**
     * Gives up on a peer: its sends and receives fail.
     *
     * @return whether it is now unable to write this rank's memory
     */
    @CanIgnoreReturnValue
    public boolean sever(int peer, Failure cause) {
        boolean cutOff = true;
        for (Transport transport : all) {
            cutOff &= peer == self || transport.sever(peer);
        }
        channel(peer).sever(cause);
        return cutOff;
    }

    /** Fails every transfer that is still under way. The transports must have been closed already. */
    public void close(Failure cause) {
        IntStream.range(0, byRank.length).forEach(peer -> channel(peer).sever(cause));
        stash.close();
    }

    /** Whether all sends have ended, and a control message would arrive after them. Only a leaving rank may ask. */
    public boolean isDelivered() {
        boolean delivered = true;
        for (Channel channel : channels) {
            delivered &= channel.isDelivered();
        }
        return delivered;
    }

    /** Whether all frames have left this process, or have come back to it. */
    public boolean isFlushed() {
        return busy.stream().allMatch(Channel::isFlushed) && Arrays.stream(all).allMatch(Transport::isFlushed);
    }

    public long shortReceives() {
        return channels.stream().mapToLong(channel -> channel.shortReceives).sum();
    }

    /** Whether all that this rank sent to itself has arrived. */
    public boolean isLoopbackEmpty() {
        return channel(self).isFlushed();
    }

    @Override
    public void onMessage(int peer, long address, int length) {
        channel(peer).onFrame(address, length);
    }

    @Override
    public void onLost(int peer, boolean established, String why) {
        channel(peer).lost = true;
        listener().onLost(peer, established, why);
    }

    public ControlTransport controlTransportTo(int peer) {
        return controlTransports.stream()
                .filter(transport -> transport.reaches(peer))
                .findFirst()
                .orElseThrow(() -> new RepriseException("rank " + self + " cannot reach rank " + peer
                        + " through shared memory, and tcp is not among REPRISE_TRANSPORTS"));
    }

    Transport dataTransportTo(int peer) {
        return dataTransports.stream()
                .filter(transport -> transport.query(peer) != null)
                .min(Comparator.comparingInt(
                        transport -> requireNonNull(transport.query(peer)).latencyNanos()))
                .orElseThrow(() -> new RepriseException("no transport in REPRISE_TRANSPORTS reaches rank " + peer));
    }

    Listener listener() {
        return requireNonNull(listener);
    }

    /**
     * Adds a channel to those that are polled. It also wakes sleepers, because a call may queue work and return while
     * the thread that would poll for it sleeps.
     */
    void enlist(Channel channel) {
        if (!channel.listed) {
            channel.listed = true;
            busy.add(channel);
        }
        if (!pollingChannels) {
            wakeSleepers.run();
        }
    }

    private Channel channel(int peer) {
        Channel channel = byRank[peer];
        return channel != null ? channel : open(peer);
    }

    private Channel open(int peer) {
        int window = Math.clamp(CREDIT_BYTES / byRank.length, LEAST_WINDOW_BYTES, MOST_WINDOW_BYTES);
        Channel channel = new Channel(this, peer, self, window, stash);
        byRank[peer] = channel;
        channels.add(channel);
        return channel;
    }
}
