package dev.reprise.internal.bootstrap;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import dev.reprise.internal.wire.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * The file in which the ranks of a host tell {@code reprise run} what no exit status can. Each appends whole lines.
 *
 * <pre>
 *   3                rank 3 aborts the job
 *   finished 0 2 3   these ranks were the members of an elastic job when it ended well
 * </pre>
 */
public record OutcomeFile(Path path) {
    private static final String FINISHED = "finished ";

    public void addFinished(List<Integer> ranks) {
        try {
            Files.writeString(path, FINISHED + Joiner.on(' ').join(ranks) + "\n", StandardOpenOption.APPEND);
        } catch (IOException e) {
            // An exception would keep the program from writing its results, which are good.
            Log.get().log(System.Logger.Level.WARNING, "cannot tell the launcher that the job has finished", e);
        }
    }

    /** The ranks that have aborted the job, in order. */
    public List<Integer> aborted() throws IOException {
        return lines().stream()
                .filter(line -> !line.startsWith(FINISHED))
                .map(Integer::valueOf)
                .toList();
    }

    /** The members of the latest elastic job to end well, or none. */
    public List<Integer> finished() throws IOException {
        for (String line : lines().reversed()) {
            if (line.startsWith(FINISHED)) {
                return Splitter.on(' ')
                        .splitToStream(line)
                        .skip(1)
                        .map(Integer::valueOf)
                        .toList();
            }
        }
        return List.of();
    }

    /** A line that is still being written is left out. */
    private List<String> lines() throws IOException {
        try {
            String text = Files.readString(path);
            return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
        } catch (NoSuchFileException e) {
            return List.of(); // Something has cleared the temporary folder, and a rank that aborts says so.
        }
    }
}
