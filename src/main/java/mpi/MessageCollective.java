package mpi;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A collective that is a set of sends and receives, on a communicator of their own. It serves neighbourhoods,
 * intercommunicators, and objects, whose sizes no receiver knows.
 */
final class MessageCollective extends Operation {
    private static final int TAGS_PER_CALL = 256;

    /** Each call has its own tags, since ranks may start persistent ones in different orders. */
    private final int firstTag;

    private final List<Operation> sends = new ArrayList<>();
    private final List<Operation> receives = new ArrayList<>();
    private final List<Runnable> after = new ArrayList<>();

    MessageCollective(Comm comm, Dialect dialect) {
        super(comm, dialect);
        firstTag = comm.nextMessageCollective() * TAGS_PER_CALL;
    }

    void send(int peer, int tag, Data data) {
        sends.add(new Sending(
                        comm,
                        dialect,
                        comm.hidden(),
                        data,
                        comm.route(peer),
                        (firstTag + tag) & Integer.MAX_VALUE,
                        Sending.Mode.STANDARD)
                .copyingIf(true));
    }

    void receive(int peer, int tag, Data data) {
        receives.add(new Receiving(
                comm, dialect, comm.hidden(), data, comm.route(peer), (firstTag + tag) & Integer.MAX_VALUE));
    }

    /** Receives the same items from the first so many peers, and combines them in their order. */
    void reduce(int peers, Data result, Op op) {
        List<Data> terms = Stream.generate(result::scratch).limit(peers).toList();
        IntStream.range(0, peers).forEach(peer -> receive(peer, 0, terms.get(peer)));
        andThen(() -> {
            terms.reversed().stream().skip(1).forEach(term -> op.apply(term, terms.getLast()));
            result.unpack(terms.getLast().pack());
        });
    }

    void andThen(Runnable action) {
        after.add(action);
    }

    /** The sends come first and copy their data, so a receive may overwrite it. */
    @Override
    void start() {
        for (Operation part : Iterables.concat(sends, receives)) {
            part.start();
            pending.addAll(part.pending);
            part.pending.clear();
        }
    }

    @Override
    Status finish() {
        sends.forEach(Operation::finish);
        receives.forEach(Operation::finish);
        after.forEach(Runnable::run);
        return new Status();
    }
}
