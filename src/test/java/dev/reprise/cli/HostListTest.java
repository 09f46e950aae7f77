package dev.reprise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostListTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:2,b:1                             | 3 | 3 | a a b
            a, b                                | 2 | 5 | a b a b a
            a:2,b:2                             | 4 | 3 | a a b
            a,A,b                               | 3 | 3 | a a b
            a slots=2 max_slots=3;b cpu = 1     | 3 | 6 | a a b a b b
            a max-slots=2,b 1                   | 3 | 3 | a a b
            [2001:db8::1]:2,2001:db8::2,a.b-c   | 4 | 4 | 2001:db8::1 2001:db8::1 2001:db8::2 a.b-c
            """)
    void ranksFillTheSlotsInOrder(String hosts, int slots, int ranks, String placement) {
        HostList list = HostList.parse(hosts);

        assertThat(list.slots()).isEqualTo(slots);
        assertThat(list.place(ranks).stream().map(Machine::name).collect(Collectors.joining(" ")))
                .isEqualTo(placement);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aFileMayMixTheFormsOfOpenMpiMpichAndMpj(String charset) throws IOException {
        String text =
                "\ufeff# hosts\r\n\r\n me@Node1\tSLOTS=2 port=2222 # big\r\nnode2:1 ifhn=node2-ib user=you\r\nnode3";
        Path file = Files.writeString(folder.resolve("hosts"), text, Charset.forName(charset));

        assertThat(HostList.read(file).place(4))
                .containsExactly(
                        new Machine("Node1", "me", 2222, ""),
                        new Machine("Node1", "me", 2222, ""),
                        new Machine("node2", "you", 0, "node2-ib"),
                        new Machine("node3", "", 0, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:0             | hosts:2: '0' is not a whole number of 1 or more
            a:four          | hosts:2: 'four' is not a whole number
            a slot=4        | hosts:2: 'slot' is not one of slots
            a:2 slots=4     | hosts:2: a has slots twice
            a b             | hosts:2: 'b' follows a
            a,4             | hosts:2: '4' is not a host
            -v              | hosts:2: '-v' is not a host
            node[1-4]       | hosts:2: 'node[1-4]' is not a host
            ','             | hosts names no host
            """)
    void aMistakeIsNamedWithItsLine(String line, String message) throws IOException {
        Path file = Files.writeString(folder.resolve("hosts"), "# hosts\n" + line);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> HostList.read(file))
                .withMessageContaining(message);
    }

    @Test
    void noHostGetsMoreThanItsMaximum() {
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        HostList.parse("a max_slots=2,b slots=1 max_slots=2").place(5))
                .withMessage("max_slots allows only 4 of the 5 ranks");
    }
}
