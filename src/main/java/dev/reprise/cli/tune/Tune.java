package dev.reprise.cli.tune;

import dev.reprise.api.Communicator;
import dev.reprise.cli.bench.MeasuringRank;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** One rank of {@code reprise tune}. */
@Command(name = "tune", mixinStandardHelpOptions = true, sortOptions = false)
public final class Tune extends MeasuringRank {
    @Mixin
    private TuneOptions options = new TuneOptions();

    public static void main(String[] args) {
        new Tune().execute(args);
    }

    @Override
    protected void measure(Communicator world, PrintWriter out) throws IOException {
        Tuner.run(world, options, out);
    }
}
