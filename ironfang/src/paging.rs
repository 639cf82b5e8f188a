//! Pages of a list that is in descending order of id, which is newest first.

use toolcast_runtime::Uuid;

/// A query for one has `id < before`, `ORDER BY id DESC` and `LIMIT rows`.
#[derive(Clone, Copy)]
pub struct Page {
    cursor: Option<Uuid>,
    limit: u32,
}

impl Page {
    pub const ALL: Self = Self::new(None, u32::MAX);

    pub const fn new(cursor: Option<Uuid>, limit: u32) -> Self {
        Self { cursor, limit }
    }

    pub fn before(self) -> String {
        self.cursor.unwrap_or(Uuid::max()).into()
    }

    /// One more than the page holds, which shows whether another follows.
    pub fn rows(self) -> i64 {
        i64::from(self.limit) + 1
    }

    /// Leaves the page's own rows, and gives the next page's cursor if there were more.
    pub fn cut<T>(self, rows: &mut Vec<T>, id: fn(&T) -> Uuid) -> Option<Uuid> {
        let has_more = rows.len() > self.limit as usize;
        rows.truncate(self.limit as usize);
        rows.last().filter(|_| has_more).map(id)
    }
}
