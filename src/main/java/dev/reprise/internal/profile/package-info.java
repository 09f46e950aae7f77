/** What shows a user where the time goes: JFR events, the trace and the profile. Also the test for a debugger. */
@NullMarked
package dev.reprise.internal.profile;

import org.jspecify.annotations.NullMarked;
