//! A connection to the mail listener. It takes mail for live inboxes only, and sends none on.

use std::{io, time::Duration};

use ironfang_generated::types::ResourceType;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};
use toolcast_runtime::{Error, Result};

use crate::rig::{Rig, log, not_found, resources::Resource};

const MAX_MESSAGE_BYTES: usize = 10 << 20;
const MAX_LINE_BYTES: u64 = 2048;
const MAX_RECIPIENTS: usize = 100;
const PATIENCE: Duration = Duration::from_secs(120);
const OK: &str = "250 2.0.0 OK";
pub(in crate::rig) const BUSY: &str = "421 4.3.2 Too many connections; try again later\r\n";

struct Session {
    rig: Rig,
    stream: BufReader<TcpStream>,
    sender: Option<String>,
    inboxes: Vec<Resource>,
}

pub(in crate::rig) async fn converse(rig: Rig, stream: TcpStream) -> io::Result<()> {
    let domain = rig.addresses.mail_domain.clone();
    let mut session =
        Session { rig, stream: BufReader::new(stream), sender: None, inboxes: Vec::new() };
    session.say(&format!("220 {domain} ESMTP Ironfang Rig")).await?;
    loop {
        let line = timeout(PATIENCE, session.line()).await??;
        if !line.ends_with(b"\n") {
            return session.say("500 5.5.2 The line is too long").await;
        }
        let line = String::from_utf8_lossy(&line);
        let (verb, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        let verb = verb.to_ascii_uppercase();
        if matches!(verb.as_str(), "EHLO" | "HELO" | "RSET") {
            (session.sender, session.inboxes) = Default::default();
        }
        let reply = match verb.as_str() {
            "EHLO" => format!(
                "250-{domain}\r\n250-SIZE {MAX_MESSAGE_BYTES}\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250 ENHANCEDSTATUSCODES"
            ),
            "HELO" => format!("250 {domain}"),
            "RSET" | "NOOP" => OK.into(),
            "MAIL" => session.mail(rest).into(),
            "RCPT" => session.recipient(rest).await,
            "DATA" => session.data().await?,
            "QUIT" => return session.say("221 2.0.0 Goodbye").await,
            _ => "502 5.5.1 Not implemented; send without TLS or a password".into(),
        };
        session.say(&reply).await?;
    }
}

impl Session {
    fn mail(&mut self, argument: &str) -> &'static str {
        match (&self.sender, mailbox(argument, "FROM:")) {
            (Some(_), _) => "503 5.5.1 A message is already under way",
            (None, None) => "501 5.5.4 Expected MAIL FROM:<address>",
            (None, Some(sender)) => {
                self.sender = Some(sender.into());
                OK
            }
        }
    }

    async fn recipient(&mut self, argument: &str) -> String {
        let address = match mailbox(argument, "TO:") {
            _ if self.sender.is_none() => return "503 5.5.1 Send MAIL first".into(),
            _ if self.inboxes.len() == MAX_RECIPIENTS => {
                return "452 4.5.3 Too many recipients".into();
            }
            None => return "501 5.5.4 Expected RCPT TO:<address>".into(),
            Some(address) => address.to_ascii_lowercase(),
        };
        match inbox(&self.rig, &address).await {
            Ok(inbox) if self.inboxes.iter().any(|it| it.id == inbox.id) => {}
            Ok(inbox) => self.inboxes.push(inbox),
            Err(error) => return refusal(&error),
        }
        OK.into()
    }

    async fn data(&mut self) -> io::Result<String> {
        if self.inboxes.is_empty() {
            return Ok("503 5.5.1 There is no recipient".into());
        }
        self.say("354 End with a line that holds only a full stop").await?;
        let (sender, inboxes) =
            (self.sender.take().unwrap_or_default(), std::mem::take(&mut self.inboxes));
        let Some(message) = timeout(PATIENCE, self.message()).await?? else {
            return Ok("552 5.3.4 A message may be 10 MiB at most".into());
        };
        // One reply stands for all inboxes. If the sender tries again, those that took it count no more.
        let mut reply = OK.into();
        for inbox in &inboxes {
            if let Err(error) = self.rig.take_mail(inbox, &sender, &message).await {
                reply = refusal(&error);
            }
        }
        Ok(reply)
    }

    /// Reads to the message's end, and returns it unless it is too large.
    async fn message(&mut self) -> io::Result<Option<Vec<u8>>> {
        let (mut message, mut ending) = (Vec::new(), *b"\r\n");
        loop {
            let line = self.line().await?;
            let text = match (&ending, line.as_slice()) {
                (b"\r\n", b".\r\n") => {
                    return Ok(Some(message).filter(|it| it.len() <= MAX_MESSAGE_BYTES));
                }
                (b"\r\n", [b'.', rest @ ..]) => rest,
                (_, line) => line,
            };
            if message.len() <= MAX_MESSAGE_BYTES {
                message.extend_from_slice(text);
            }
            ending = line.last_chunk().copied().unwrap_or([ending[1], line[0]]);
        }
    }

    /// A line, or the start of a long one. It is never empty.
    async fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        match (&mut self.stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }

    async fn say(&mut self, reply: &str) -> io::Result<()> {
        timeout(PATIENCE, self.stream.write_all(format!("{reply}\r\n").as_bytes())).await?
    }
}

/// The address in `FROM:<address> SIZE=1`.
fn mailbox<'a>(argument: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = argument.split_at_checked(keyword.len())?;
    let (address, _) = rest.trim_start().strip_prefix('<')?.split_once('>')?;
    start.eq_ignore_ascii_case(keyword).then_some(address)
}

/// The live inbox at an address, which may have a `+tag`.
async fn inbox(rig: &Rig, address: &str) -> Result<Resource> {
    let ours = address.rsplit_once('@').filter(|(_, domain)| *domain == rig.addresses.mail_domain);
    let (local, _) =
        ours.ok_or_else(|| not_found("domain here, and this server does not relay"))?;
    let local = local.split_once('+').map_or(local, |(local, _)| local);
    let inbox = rig.addressed(ResourceType::Email, local).await?;
    rig.state(&inbox.organisation, inbox.run_id).await?.require_active()?;
    Ok(inbox)
}

fn refusal(error: &Error) -> String {
    log(error);
    let status = match error.code() {
        "not_found" => "550 5.1.1",
        "run_not_active" => "550 5.2.1",
        "run_limit_reached" => "552 5.2.2",
        _ if error.cause().is_some() => "451 4.3.0",
        _ => "452 4.2.2",
    };
    format!("{status} {error}")
}
