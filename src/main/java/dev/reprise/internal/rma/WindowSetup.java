package dev.reprise.internal.rma;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.comm.Duplicate;
import dev.reprise.internal.comm.Idup;
import dev.reprise.internal.comm.Services;
import dev.reprise.internal.comm.Signature;
import dev.reprise.internal.control.Agreement;
import dev.reprise.internal.control.AllgatherVote;
import dev.reprise.internal.control.CallContext;
import dev.reprise.internal.control.Tags;
import dev.reprise.internal.exposure.Attachment;
import dev.reprise.internal.exposure.BufferTraits;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.exposure.Icreate;
import dev.reprise.internal.exposure.Routes;
import dev.reprise.internal.memory.Block;
import dev.reprise.internal.wire.WireReader;
import dev.reprise.internal.wire.WireWriter;
import java.security.SecureRandom;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A window's setup chain. It begins as a plan's does, and none of its arrows waits.
 *
 * <pre>
 * Duplicating ─query─► Creating ─► Pairing ─► Publishing ─► Committing ─► Ready
 * </pre>
 */
final class WindowSetup {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Services services;
    private final CallContext channel;
    private Stage stage;
    private @Nullable DynamicWindow window;
    private @Nullable WindowState membership;

    private sealed interface Stage {}

    /** Do all members make the same call? */
    private record Duplicating(Idup idup) implements Stage {}

    /** How do they reach each other? */
    private record Creating(Icreate icreate) implements Stage {}

    /** Has each got its sync block, and will each answer when another retires? No key leaves before that is so. */
    private record Pairing(Attachment syncBlock, Agreement<AllgatherVote> paired) implements Stage {}

    /** They tell each other where their boards are. */
    private record Publishing(Attachment syncBlock, Agreement<AllgatherVote> keys) implements Stage {}

    /** Is each ready to serve? Nobody sends before that is so. */
    private record Committing(Agreement<AllgatherVote> commit) implements Stage {}

    private record Ready() implements Stage {}

    WindowSetup(Services services, CallContext channel) {
        this.services = services;
        this.channel = channel;
        stage = new Duplicating(new Idup(channel, Signature.of("icreateWindow").build()));
    }

    /** Goes as far as the messages allow, and tells whether that is to the end. */
    boolean poll() {
        for (Stage next = step(); next != null; next = step()) {
            stage = next;
        }
        return stage instanceof Ready;
    }

    @Nullable
    DynamicWindow window() {
        return window;
    }

    /** It is there before any peer has finished its setup. */
    @Nullable
    WindowState membership() {
        return membership;
    }

    String stageName() {
        return stage.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    private @Nullable Stage step() {
        return switch (stage) {
            case Duplicating s ->
                Optional.ofNullable(s.idup.poll()).map(this::icreate).orElse(null);
            case Creating s ->
                Optional.ofNullable(s.icreate.poll()).map(this::pair).orElse(null);
            case Pairing s -> s.paired.poll() == null ? null : publish(s.syncBlock);
            case Publishing s ->
                Optional.ofNullable(s.keys.poll())
                        .map(all -> join(s.syncBlock, all))
                        .orElse(null);
            case Committing s -> s.commit.poll() == null ? null : new Ready();
            case Ready _ -> null;
        };
    }

    private Stage icreate(Duplicate duplicate) {
        return new Creating(new Icreate(
                Routes.query(duplicate, services.transports()),
                new BufferTraits(false, false, 0),
                duplicate.topology()));
    }

    private Stage pair(DynamicWindow created) {
        window = created;
        created.pairWith(channel.group().others());
        Block block = services.pool().allocate(SyncBlock.bytes(channel.group().size()));
        Attachment syncBlock = created.attach(block.span());
        block.release();
        return new Pairing(syncBlock, AllgatherVote.barrier(channel, Tags.OFFER));
    }

    /** Each member also draws a number. The first one names the window: sibling communicators share their ids. */
    private Stage publish(Attachment syncBlock) {
        requireNonNull(window).expose();
        byte[] info = new WireWriter()
                .putBytes(syncBlock.keys())
                .putLong(RANDOM.nextLong())
                .toBytes();
        return new Publishing(syncBlock, AllgatherVote.allgather(channel, Tags.KEYS, info));
    }

    private Stage join(Attachment syncBlock, AllgatherVote all) {
        List<WireReader> peers = all.parts().stream().map(WireReader::new).toList();
        List<byte[]> keys = peers.stream().map(WireReader::getBytes).toList();
        SyncBlock own = new SyncBlock(syncBlock.memory().address());
        membership = new WindowState(
                requireNonNull(window), services.pool(), peers.getFirst().getLong(), own, keys);
        return new Committing(AllgatherVote.barrier(channel, Tags.COMMIT));
    }
}
