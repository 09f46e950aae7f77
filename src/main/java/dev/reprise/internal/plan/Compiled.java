package dev.reprise.internal.plan;

import dev.reprise.internal.algorithm.Selection;
import dev.reprise.internal.control.Group;
import dev.reprise.internal.exposure.DynamicWindow;
import dev.reprise.internal.schedule.RmaSchedule;
import dev.reprise.internal.schedule.ScheduleText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** What a plan's setup yields. */
record Compiled(Selection selection, RmaSchedule schedule, DynamicWindow window, Replay replay) {
    String explain(CollectiveArgs call) {
        Group group = window.routes().channel().group();
        Map<String, List<Integer>> peers = new TreeMap<>();
        for (int peer : group.others()) {
            peers.computeIfAbsent(window.routes().transportName(peer), _ -> new ArrayList<>())
                    .add(peer);
        }
        StringJoiner text = new StringJoiner("\n");
        text.add(call.collective() + " on rank " + group.rank() + " of " + group.size());
        text.add("algorithm: " + selection.algorithm().name() + " (" + selection.reason() + ")");
        text.add("sync: " + selection.sync());
        peers.forEach((transport, ranks) -> text.add("transport: " + transport + " to ranks " + ranks));
        text.add(describeBuffers(call));
        if (call.collective().wireType() != call.collective().type()) {
            text.add("wire type: " + call.collective().wireType() + ", whose bytes the steps below count");
        }
        if (call.isConfined()) {
            text.add("overlap: none; confined memory moves only while its owner is inside Reprise");
        }
        return text.add(ScheduleText.of(schedule)).toString();
    }

    private static String describeBuffers(CollectiveArgs call) {
        EdgeArgs edges = call.edges();
        TensorArgs tensors = call.tensors();
        if (edges != null) {
            return "edges, as if packed:" + edges.describe();
        }
        return tensors != null
                ? "buffers: " + tensors.describe()
                : "buffers: send is " + describe(call.input()) + ", receive is " + describe(call.output());
    }

    private static String describe(UserBuffer buffer) {
        if (buffer.memory().byteSize() == 0) {
            return "empty";
        }
        return buffer.memory().byteSize() + " bytes " + buffer.origin();
    }
}
