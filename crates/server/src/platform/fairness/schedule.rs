//! Whose work runs next: that of the tenant that has had the least time.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashMap;

use super::Account;

/// Under a full load of its own requests, a tenant's background work still gets one turn in this many.
const BACKGROUND_TURN: usize = 8;

#[derive(Clone, Copy)]
pub enum Priority {
    Request,
    Background,
}

/// Work cannot be interrupted, so a tenant below its share of the cores starts at once even when others fill them. The
/// system then divides the cores among the threads.
pub struct Schedule<W> {
    cores: usize,
    /// Only those with work waiting or running.
    accounts: HashMap<Account, Backlog<W>>,
}

struct Backlog<W> {
    waiting: [VecDeque<W>; 2],
    running: usize,
    turns: usize,
    spent: Duration,
}

impl<W> Schedule<W> {
    pub fn new(cores: usize) -> Self {
        Self { cores, accounts: HashMap::default() }
    }

    pub fn add(&mut self, account: Account, priority: Priority, work: W) {
        // A newcomer starts level with the others, so that idleness earns no credit.
        let spent = self.accounts.values().map(|backlog| backlog.spent).min().unwrap_or_default();
        let empty = || Backlog { waiting: Default::default(), running: 0, turns: 0, spent };
        self.accounts.entry(account).or_insert_with(empty).waiting[priority as usize].push_back(work);
    }

    /// `None` if nothing may start now.
    pub fn start(&mut self) -> Option<(Account, W)> {
        let account = self.next_account()?;
        let backlog = self.accounts.get_mut(&account)?;
        backlog.running += 1;
        backlog.turns += 1;
        let [requests, background] = &mut backlog.waiting;
        let is_backgrounds_turn = !background.is_empty() && backlog.turns.is_multiple_of(BACKGROUND_TURN);
        let queue = if is_backgrounds_turn || requests.is_empty() { background } else { requests };
        Some((account, queue.pop_front()?))
    }

    pub fn can_start(&self) -> bool {
        self.next_account().is_some()
    }

    fn next_account(&self) -> Option<Account> {
        let running = self.running();
        let share = self.cores.div_ceil(self.accounts.len().max(1));
        let may_start = |backlog: &Backlog<W>| backlog.len() > 0 && (running < self.cores || backlog.running < share);
        let candidates = self.accounts.iter().filter(|(_, backlog)| may_start(backlog));
        candidates.min_by_key(|(_, backlog)| (backlog.running, backlog.spent)).map(|(account, _)| *account)
    }

    pub fn finish(&mut self, account: Account, took: Duration) {
        let Some(backlog) = self.accounts.get_mut(&account) else { return };
        backlog.running -= 1;
        backlog.spent += took;
        if backlog.running + backlog.len() == 0 {
            self.accounts.remove(&account);
        }
    }

    pub fn waiting(&self) -> usize {
        self.accounts.values().map(Backlog::len).sum()
    }

    pub fn running(&self) -> usize {
        self.accounts.values().map(|backlog| backlog.running).sum()
    }

    pub fn waiting_requests(&self, account: Account) -> usize {
        self.accounts.get(&account).map_or(0, |backlog| backlog.waiting[Priority::Request as usize].len())
    }
}

impl<W> Backlog<W> {
    fn len(&self) -> usize {
        self.waiting.iter().map(VecDeque::len).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start_all<W>(schedule: &mut Schedule<W>) -> Vec<W> {
        std::iter::from_fn(|| schedule.start()).map(|(_, work)| work).collect()
    }

    #[test]
    fn a_tenant_starts_at_once_while_another_fills_the_cores() {
        let mut schedule = Schedule::new(2);
        (0..9).for_each(|_| schedule.add(Account::numbered(1), Priority::Request, "greedy"));
        assert_eq!(start_all(&mut schedule), ["greedy", "greedy"]);
        (0..9).for_each(|_| schedule.add(Account::numbered(2), Priority::Background, "modest"));
        assert_eq!(start_all(&mut schedule), ["modest"]);
        schedule.finish(Account::numbered(1), Duration::from_secs(1));
        assert!(!schedule.can_start());
    }

    #[test]
    fn a_single_thread_is_shared_by_time_and_not_by_turns() {
        let mut schedule = Schedule::new(1);
        for _ in 0..100 {
            schedule.add(Account::numbered(1), Priority::Request, 10);
            schedule.add(Account::numbered(2), Priority::Request, 1);
        }
        let mut costly = 0;
        for _ in 0..55 {
            let (account, seconds) = schedule.start().unwrap();
            schedule.finish(account, Duration::from_secs(seconds));
            costly += usize::from(seconds == 10);
        }
        assert_eq!(costly, 5);
    }

    #[test]
    fn requests_go_first_but_do_not_starve_the_background() {
        let mut schedule = Schedule::new(BACKGROUND_TURN);
        schedule.add(Account::numbered(1), Priority::Background, 'b');
        (0..99).for_each(|_| schedule.add(Account::numbered(1), Priority::Request, 'r'));
        assert_eq!(String::from_iter(start_all(&mut schedule)), "rrrrrrrb");
    }
}
