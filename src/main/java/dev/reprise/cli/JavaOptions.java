package dev.reprise.cli;

import java.util.Map;
import java.util.Stack;
import java.util.regex.Pattern;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Lets {@code reprise run} take the options of {@code java} as they are, by putting {@code -J} before each. */
final class JavaOptions implements IParameterPreprocessor {
    private static final Pattern WITH_VALUE = Pattern.compile("--(add-(modules|opens|exports|reads)"
            + "|patch-module|limit-modules|upgrade-module-path|enable-native-access)");
    private static final Pattern WHOLE = Pattern.compile("@.+|-X.+|-(ea|da|esa|dsa|(en|dis)able(system)?assertions"
            + "|verbose|javaagent|agentlib|agentpath|server)(:.*)?"
            + "|--enable-preview|--(illegal-native-access|sun-misc-unsafe-memory-access|finalization)=.+|"
            + WITH_VALUE.pattern() + "=.+");

    /** Whether the next word belongs to this option of {@code java}. */
    static boolean takesValue(String option) {
        return WITH_VALUE.matcher(option).matches();
    }

    @Override
    @SuppressWarnings("JdkObsolete") // The stack is picocli's.
    public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
        for (int i = args.size() - 1; i >= 0; i--) {
            String word = args.get(i);
            OptionSpec own = command.optionsMap().get(word);
            if (own != null) {
                i -= own.arity().min();
            } else if (WITH_VALUE.matcher(word).matches() && i > 0) {
                args.remove(i--);
                args.set(i, "-J" + word + "=" + args.get(i));
            } else if (WHOLE.matcher(word).matches()) {
                args.set(i, "-J" + word);
            } else if (word.startsWith("--module=")) {
                args.set(i, word.substring("--module=".length()));
                args.add(i + 1, "--module");
                break;
            } else if (!word.startsWith("-")) {
                break;
            }
        }
        return false;
    }
}
