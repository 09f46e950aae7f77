package dev.reprise.internal.progress;

import static java.util.Objects.requireNonNull;

import dev.reprise.internal.jit.Boundary;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that a rank polls. One that has just finished stays listed until the next poll, since it is usually started
 * again before that. Used under the lock.
 */
final class Tasks {
    private static final int INACTIVE = -1;

    private final Consumer<Throwable> onFault;
    private @Nullable Task[] tasks = new Task[8];
    private int count;

    Tasks(Consumer<Throwable> onFault) {
        this.onFault = onFault;
    }

    void add(Task task) {
        if (!task.listed) {
            if (count == tasks.length) {
                tasks = Arrays.copyOf(tasks, 2 * count);
            }
            tasks[count++] = task;
            task.listed = true;
        }
    }

    boolean anyActive() {
        while (count > 0 && !requireNonNull(tasks[count - 1]).isActive()) {
            remove(count - 1);
        }
        return count > 0;
    }

    /** Returns 0 if nothing moved. */
    int poll() {
        int work = 0;
        for (int i = 0; i < count; ) {
            int done = advance(requireNonNull(tasks[i]));
            if (done != INACTIVE) {
                work += done;
                i++;
            } else {
                remove(i);
            }
        }
        return work;
    }

    @Boundary
    private int advance(Task task) {
        try {
            return task.isActive() ? task.poll() : INACTIVE;
        } catch (RuntimeException | Error e) {
            onFault.accept(e);
            return INACTIVE;
        }
    }

    private void remove(int index) {
        requireNonNull(tasks[index]).listed = false;
        tasks[index] = tasks[--count];
        tasks[count] = null;
    }
}
