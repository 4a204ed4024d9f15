// Every timeout and polling interval of the library and the tools, as measured by Clock. Those that a user can change
// are options instead. A timeout should decide when something is looked at, and not what is found.
#pragma once

#include "runtime/base/clock.h"

namespace strictmpi::timeout {

using namespace std::chrono_literals;
using Duration = Clock::duration;

// Waiting for packets. A waiting thread spins, then wakes the peers that it may be waiting for and yields, then sleeps.
inline constexpr Duration kSpin = 40us;
inline constexpr Duration kYielding = 500us;
// Where ranks share a core, each yield lets all the others run, which costs less than a sleep and a wake-up.
inline constexpr Duration kYieldingWhenOversubscribed = 15ms;
// A yield that takes this long has lost its core to a thread that computes, whereas a sleeping thread would have been
// woken in time. Yielding is then paused.
inline constexpr Duration kCostlyYield = 1ms;
inline constexpr Duration kCostlyYieldPerRank = 600us;
inline constexpr Duration kPauseInYielding = 50ms;
// With a core for each rank, a yield this long suggests that the kernel has put two ranks on one core. It leaves them
// there for many milliseconds unless one sleeps, and so is woken on an idle core.
inline constexpr Duration kYieldToOtherRank = 100us;
inline constexpr Duration kPauseToChangeCores = 1ms;
// A peer that was polling when we checked may have stopped since, so its wake-up is repeated, though not so often that
// ranks which share a core leave each other no time for anything else.
inline constexpr Duration kWakeUpInterval = 2ms;
inline constexpr Duration kLongestSleep = 100ms;
// The longest sleep while a writer has claimed room in the inbox, since that writer may not see that the reader sleeps.
inline constexpr Duration kPublishing = 200us;
// An acknowledgement waits for the program's answer if the last answer came within this time.
inline constexpr Duration kPromptAnswer = 50us;
// The network has no event for a connection that has been made, so it is polled.
inline constexpr Duration kNetworkTick = 1ms;
// How often a rank checks for its turn on a pipe that was opened with MPI_MODE_SEQUENTIAL.
inline constexpr Duration kStreamTurnInterval = 50us;

// Operations that must not wait for ever. A standard send is buffered once the program has waited this long for it.
inline constexpr Duration kHeldSend = 2ms;
// With more ranks, waits are longer, and buffering a send makes larger clocks travel.
inline constexpr Duration kHeldSendPerRank = 100us;
// The hold of a send that common MPIs would not buffer: it is large, or much has been buffered already.
inline constexpr Duration kLongHeldSend = 250ms;
// Records of the blocking log that come faster than this are sent in batches.
inline constexpr Duration kLogFlushInterval = 2ms;
// Each search for overdue sends goes through all that are waited for, so the more there are, the rarer it has to be.
inline constexpr Duration kOverdueSearchPerSend = 400ns;
// Flow control raises its limit if no operation gets through for this long.
inline constexpr Duration kFlowControl = 1s;
// After this long, a shared RMA lock overtakes the exclusive ones that are queued ahead of it.
inline constexpr Duration kSharedLockOvertakes = 50ms;
// MPI_Comm_connect fails after this long, unless a hint gives another time.
inline constexpr Duration kConnect = 180s;

// Detecting hangs, in a rank. A rank sends the monitor its wait state once it has been blocked for the longest of the
// next three durations.
inline constexpr Duration kBlocked = 20ms;
// With more ranks, every wait takes longer, and the monitor has more wait states to receive.
inline constexpr Duration kBlockedPerRank = 400us;
// Describing a wait goes through all its requests, which must not take most of the time that it lasts.
inline constexpr Duration kBlockedPerRequest = 2us;
inline constexpr Duration kLongestWaitStateInterval = 200ms;
inline constexpr Duration kPollDescriptionInterval = 250ms;
// A loop that sleeps for a second between polls still counts as polling.
inline constexpr Duration kPollRemembered = 1500ms;
inline constexpr Duration kExitedPeersInterval = 200ms;

// Detecting hangs, in the monitor. The wait-for graph is analysed no more often than the longer of the next two
// intervals.
inline constexpr Duration kAnalysisInterval = 5ms;
inline constexpr Duration kAnalysisIntervalPerRank = 100us;
// The time for ranks to answer a snapshot request. The time doubles, up to the longest, whenever an answer comes late.
inline constexpr Duration kSnapshotAnswer = 300ms;
inline constexpr Duration kLongestSnapshotAnswer = 20s;
// The default of --stall.
inline constexpr Duration kStall = 10s;
inline constexpr Duration kWatchdogInterval = 100ms;
// After this long without progress, the reports get the ranks' positions.
inline constexpr Duration kFirstPositionRecord = 1s;
// A rank whose stack is to be read has this long to stop for ptrace.
inline constexpr Duration kStoppingRank = 200ms;
inline constexpr Duration kStoppingRankInterval = 200us;
// A rank that is to tell where its Python code is waits this long for the GIL.
inline constexpr Duration kInterpreterLock = 100ms;
inline constexpr Duration kHeldCrashInterval = 50ms;
inline constexpr Duration kMissingRankInterval = 50ms;

// A rank that has polled in vain for this long tells the monitor, which may have it prove that its loop is endless.
inline constexpr Duration kPolling = 100ms;
// The processor time that such a proof may take.
inline constexpr Duration kLoopProof = 2s;
// A send that is tested in a loop stays held while the proofs for such loops have taken this long, plus a tenth of the
// run's time.
inline constexpr Duration kFirstLoopProofs = 250ms;

// Recording, replaying and exploring. The monitor takes the ranks' choices this often.
inline constexpr Duration kChoiceInterval = 50ms;
// Exploration has a poll say "not yet" for about this long.
inline constexpr Duration kFailingPoll = 100ms;
// A run has diverged from its plan if all ranks have polled or waited in vain for this long, plus twice the planned
// run's time. It also has if no planned choice has been made for the second duration, plus ten times that time.
inline constexpr Duration kDivergedWhilePolling = 1s;
inline constexpr Duration kDivergedWhileRunning = 10s;
// Exploration's plans can be impossible, so it uses this for the second duration.
inline constexpr Duration kDivergedWhileExploring = 1s;

// Ending a job. Ranks get this long to exit, or to say why they fail, before they are killed.
inline constexpr Duration kGrace = 150ms;
// The grace period for a program that handles Ctrl-C itself, or for a rank that has been commanded to exit.
inline constexpr Duration kLongGrace = 2s;
// A thread that crashes while another is writing the crash record waits for that one to end the process.
inline constexpr Duration kSecondCrash = 1s;
// A monitor that is still starting misses a rank's request to reconnect, so the request is repeated.
inline constexpr Duration kReconnectionInterval = 100ms;
// A rank stops trying to reconnect after this long, in case the monitor has died and another process has its id.
inline constexpr Duration kReconnection = 60s;

// Output. On a terminal, a line that has stayed unfinished for this long is treated as a prompt.
inline constexpr Duration kPrompt = 100ms;
inline constexpr Duration kPromptInterval = 50ms;
// A misuse of a pending buffer is not shown at once, since its request may turn out never to be completed.
inline constexpr Duration kAwaitingCause = 10s;
// A finding is shown only once other ranks have had time to report it too.
inline constexpr Duration kMergingFindings = 200ms;
// The least delay before report files are updated, so that a short job writes them only at its start and its end.
inline constexpr Duration kReportUpdate = 200ms;
// Even past a deadline, a reader that is merely a little behind gets all output before we exit.
inline constexpr Duration kLeastFlush = 200ms;

// Clusters. Hosts send each other a heartbeat at least this often.
inline constexpr Duration kLongestHeartbeat = 1s;
inline constexpr Duration kShortestHeartbeat = 1ms;
inline constexpr Duration kHostLinkRetry = 2ms;
inline constexpr Duration kAgentInterval = 100ms;
// The ranks of a host mostly change their states together, so a short delay lets one message carry all the changes.
inline constexpr Duration kSharingDelay = 1ms;
// Hosts that are lost together stop sending within a heartbeat of each other.
inline constexpr Duration kGatheringSilentHosts = 1100ms;
inline constexpr Duration kRemoteStack = 1s;
// Packets are also lost on their way to a rank that has ended, so the report of that rank's end is given time to
// arrive.
inline constexpr Duration kExplainingLostPackets = 5s;
inline constexpr Duration kDeputyUpdateInterval = 1s;
inline constexpr Duration kDeliveringFinish = 5s;
// Ranks that have not exited this long after the job has finished are killed.
inline constexpr Duration kRanksExiting = 1s;
// A launcher that is asked to abort drops the output that it has not forwarded yet.
inline constexpr Duration kLauncherForwardingOutput = 300ms;
// The time limit for disconnecting from a launcher, which would wait for a dead host, perhaps for ever.
inline constexpr Duration kLeavingLauncher = 20s;

}  // namespace strictmpi::timeout
