package dev.reprise.cli;

import java.util.List;
import java.util.Map;

/**
 * What a host must know to start any rank of a job.
 *
 * @param size the number of ranks on all hosts
 * @param bind whether each rank gets cores of its own, if there are enough
 * @param environment the variables that ranks get beyond those of the process that starts them
 */
record JobSpec(
        int size,
        boolean bind,
        List<String> jvmOptions,
        Program program,
        List<String> arguments,
        Map<String, String> environment,
        Debugger debugger,
        String token) {

    JobSpec with(List<String> jvmOptions, Program program, Map<String, String> environment) {
        return new JobSpec(size, bind, jvmOptions, program, arguments, environment, debugger, token);
    }

    @Override
    public String toString() {
        return size + " ranks of " + program; // The token must reach no log.
    }
}
