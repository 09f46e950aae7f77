package dev.reprise.internal.schedule.verify;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.reprise.internal.schedule.verify.VerificationException.Flaw;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One stretch of memory, by intervals: what each holds, who wrote that, and who has read it since. Finds races. */
final class ShadowMemory {
    private final NavigableMap<Long, Cell> cells = new TreeMap<>();

    private record Reader(Event event, @Nullable Reader earlier) {}

    private static final class Cell {
        private Piece piece;
        private final @Nullable Access writer;
        private @Nullable Reader readers;

        Cell(Piece piece, @Nullable Access writer, @Nullable Reader readers) {
            this.piece = piece;
            this.writer = writer;
            this.readers = readers;
        }
    }

    ShadowMemory(long from, long to) {
        cells.put(from, new Cell(new Piece(to - from, Term.UNDEFINED, 0), null, null));
    }

    /** Reads an extent that is not empty and begins at an address. */
    List<Piece> read(long address, AreaRange extent, Event reader) {
        List<Piece> pieces = new ArrayList<>(1);
        long done = 0;
        while (done < extent.bytes()) {
            Cell cell = cellAt(address + done, extent.bytes() - done);
            if (cell.writer != null && !cell.writer.precedes(reader)) {
                throw race(reader, "reads", extent, done, cell, cell.writer, "writes");
            }
            cell.readers = new Reader(reader, cell.readers);
            pieces.add(cell.piece);
            done += cell.piece.bytes();
        }
        return pieces;
    }

    /**
     * Overwrites an extent that is not empty and begins at an address.
     *
     * @param start the earliest that the write can happen
     * @param writer what later accesses must follow
     */
    void write(long address, AreaRange extent, List<Piece> pieces, Event start, Access writer) {
        long done = 0;
        while (done < extent.bytes()) {
            Cell cell = cellAt(address + done, extent.bytes() - done);
            if (cell.writer != null && !cell.writer.precedes(start)) {
                throw race(start, "writes", extent, done, cell, cell.writer, "writes");
            }
            for (Reader reader = cell.readers; reader != null; reader = reader.earlier) {
                if (!reader.event.precedes(start)) {
                    throw race(start, "writes", extent, done, cell, reader.event, "reads");
                }
            }
            if (done > 0) {
                cells.remove(address + done);
            }
            done += cell.piece.bytes();
        }
        long next = address;
        for (Piece piece : pieces) {
            cells.put(next, new Cell(piece, writer, null));
            next += piece.bytes();
        }
    }

    /** Some access that has touched these bytes, if there was any. */
    @Nullable
    Access anyAccess(long address, long bytes) {
        long done = 0;
        while (done < bytes) {
            Cell cell = cellAt(address + done, bytes - done);
            if (cell.writer != null) {
                return cell.writer;
            }
            if (cell.readers != null) {
                return cell.readers.event;
            }
            done += cell.piece.bytes();
        }
        return null;
    }

    /** Splits cells, so that one begins at an address and is no longer than a limit. */
    private Cell cellAt(long address, long limit) {
        Map.Entry<Long, Cell> entry = requireNonNull(cells.floorEntry(address));
        Cell cell = entry.getValue();
        if (entry.getKey() < address) {
            cell = split(cell, entry.getKey(), address - entry.getKey());
        }
        if (cell.piece.bytes() > limit) {
            split(cell, address, limit);
        }
        return cell;
    }

    @CanIgnoreReturnValue
    private Cell split(Cell cell, long address, long keep) {
        Cell rest = new Cell(cell.piece.slice(keep, cell.piece.bytes() - keep), cell.writer, cell.readers);
        cell.piece = cell.piece.slice(0, keep);
        cells.put(address + keep, rest);
        return rest;
    }

    private static VerificationException race(
            Event event, String verb, AreaRange extent, long skip, Cell cell, Access other, String otherVerb) {
        AreaRange contested = new AreaRange(extent.area(), extent.offset() + skip, cell.piece.bytes());
        return new VerificationException(
                Flaw.RACE, "%s %s %s, in no order with %s, which %s them", event, verb, contested, other, otherVerb);
    }
}
