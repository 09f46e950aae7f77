package dev.reprise.internal.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreTest {
    /** Each letter is a rank's host. */
    @ParameterizedTest
    @CsvSource({"aaaa, 1", "aabb, 1", "abab, 1", "abcabc, 1", "aaab, 3", "aaaabc, 3", "baaacc, 2"})
    void copiesLieOnAnotherHostIfThereIsOneAndAreSpreadOut(String hosts, int mostCopies) {
        int[] keepers = Store.keepersAmong(hosts.length(), hosts::charAt);

        boolean oneHost = hosts.chars().distinct().count() == 1;
        for (int rank = 0; rank < keepers.length; rank++) {
            int keeper = keepers[rank];
            assertThat(keeper).isNotEqualTo(rank);
            assertThat(hosts.charAt(keeper) == hosts.charAt(rank)).isEqualTo(oneHost);
            assertThat(IntStream.of(keepers).filter(other -> other == keeper)).hasSizeLessThanOrEqualTo(mostCopies);
        }
    }
}
