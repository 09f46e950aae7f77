package dev.reprise.internal.algorithm;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.reprise.api.Collective.Kind;
import dev.reprise.api.Sync;
import dev.reprise.internal.algorithm.ScheduleProgram.Header;
import dev.reprise.internal.schedule.AgreedFacts;
import dev.reprise.internal.schedule.Compiler;
import dev.reprise.internal.schedule.Shape;
import dev.reprise.internal.schedule.verify.Verifier;
import dev.reprise.spi.Algorithm;
import dev.reprise.spi.Facts;
import dev.reprise.spi.ScheduleBuilder;
import dev.reprise.spi.Topology;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An algorithm from a {@code .sched} file. Loading verifies it, and also finds out which plans it applies to. */
public final class ScheduleFile implements Algorithm {
    private static final int UNIT_BYTES = Long.BYTES;
    private static final Cache<ScheduleProgram, Proof> PROOFS =
            CacheBuilder.newBuilder().maximumSize(32).build();

    private final Path file;
    private final String name;
    private final Proof proof;
    private final Header header;

    private record Proof(ScheduleProgram program, boolean keepsRankOrder, boolean worksInPlace) {}

    private ScheduleFile(Path file, String name, Proof proof) {
        this.file = file;
        this.name = name;
        this.proof = proof;
        this.header = proof.program.header();
    }

    /** Reads the file every time, and verifies it unless the same content has been verified lately. */
    public static ScheduleFile load(Path file) {
        ScheduleProgram program = ProgramParser.parse(TextFile.read(file));
        String name = "schedule-%016x".formatted(program.fingerprint());
        ScheduleFile unproved = new ScheduleFile(file, name, new Proof(program, true, true));
        return new ScheduleFile(file, name, PROOFS.asMap().computeIfAbsent(program, _ -> unproved.prove()));
    }

    private Proof prove() {
        flaw(Sync.PASSIVE, true, false).or(() -> flaw(Sync.PSCW, true, false)).ifPresent(flaw -> {
            throw new IllegalArgumentException(file + ": " + flaw.getMessage(), flaw);
        });
        boolean keepsRankOrder =
                !header.reduces() || flaw(Sync.PASSIVE, false, false).isEmpty();
        return new Proof(
                proof.program, keepsRankOrder, flaw(Sync.PASSIVE, true, true).isEmpty());
    }

    /**
     * Verifies the schedule for one kind of plan, and returns its flaw if it has one. A chunk is only ever combined
     * with chunks at the same position in their blocks, so one size at which no chunk is empty proves all sizes.
     */
    private Optional<IllegalArgumentException> flaw(Sync sync, boolean commutative, boolean inPlace) {
        long bytes = (long) header.chunks() * UNIT_BYTES;
        Topology topology = Topology.of(new int[header.ranks()], "shm", true);
        AgreedFacts facts =
                new AgreedFacts(header.kind(), bytes, UNIT_BYTES, commutative, header.root(), inPlace, true, topology);
        List<Shape> shapes = EqualBlocks.shapes(facts);
        try {
            Verifier.verify(facts, shapes, Compiler.compileAll(this, facts, shapes, sync));
            return Optional.empty();
        } catch (IllegalArgumentException flaw) {
            return Optional.of(flaw);
        }
    }

    /** Describes the file, and the plans that it applies to, in one line. */
    public String summary() {
        return file + ": " + header.kind() + " on " + header.ranks() + " ranks"
                + (header.hasRoot() ? " with root " + header.root() : "")
                + (proof.keepsRankOrder ? "" : "; commutative operations only")
                + (proof.worksInPlace ? "" : "; not in place")
                + (isLimitedByScratch()
                        ? "; blocks of up to " + BuiltIn.MAX_SCRATCH_BYTES / header.scratch() + " bytes"
                        : "");
    }

    public int ranks() {
        return header.ranks();
    }

    public int root() {
        return header.root();
    }

    private boolean isLimitedByScratch() {
        return header.hasBlocks() && header.scratch() > 0;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Set<Kind> collectives() {
        return Set.of(header.kind());
    }

    @Override
    public boolean appliesTo(Facts facts) {
        return facts.size() == header.ranks()
                && facts.root() == header.root()
                && (facts.commutative() || proof.keepsRankOrder)
                && (!facts.inPlace() || proof.worksInPlace)
                && (!isLimitedByScratch() || BuiltIn.fitsScratch(facts, header.scratch()));
    }

    @Override
    public void write(ScheduleBuilder s) {
        proof.program.write(s);
    }

    @Override
    public String toString() {
        return name;
    }
}
