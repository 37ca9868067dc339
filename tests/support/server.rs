//! A small HTTP server on loopback that records its requests, and a real one in a process of its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Seen {
    /// `GET /path?query`.
    pub line: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub connection: usize,
    pub time: Instant,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1.as_str())
    }

    pub fn query(&self, name: &str) -> Option<&str> {
        self.line.split(['?', '&']).skip(1).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.query(name)?.parse().ok()
    }
}

/// `head` is a status, and any headers on further lines.
pub fn reply(head: &str, body: impl std::fmt::Display) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{body}", head.replace('\n', "\r\n"), body.len())
}

pub fn json(body: impl std::fmt::Display) -> String {
    reply("200 OK\nContent-Type: application/json", body)
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Server {
    /// An empty answer closes the connection.
    pub fn new(answer: impl Fn(&Seen) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, answer) = (server.seen.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let (seen, answer, mut stream) = (seen.clone(), answer.clone(), BufReader::new(stream));
                std::thread::spawn(move || {
                    while let Some(request) = read(&mut stream, connection) {
                        seen.lock().unwrap().push(request.clone());
                        let text = answer(&request);
                        if text.is_empty() || stream.get_mut().write_all(text.as_bytes()).is_err() {
                            break;
                        }
                    }
                });
            }
        });
        server
    }

    /// The requests since the last call.
    pub fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }
}

fn read(stream: &mut BufReader<TcpStream>, connection: usize) -> Option<Seen> {
    let mut lines = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let line = lines.next()?.rsplit_once(' ')?.0.to_string();
    let headers = lines
        .filter_map(|line| line.split_once(':').map(|(name, value)| (name.into(), value.trim().into())))
        .collect();
    let mut seen = Seen { line, headers, body: String::new(), connection, time: Instant::now() };
    let mut body = vec![0; seen.header("content-length").map_or(0, |it| it.parse().unwrap())];
    stream.read_exact(&mut body).ok()?;
    seen.body = String::from_utf8_lossy(&body).into();
    Some(seen)
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A process that is killed at the end of the test.
pub struct Running(pub Child);

impl Running {
    pub fn listening(command: &mut Command, port: u16) -> Self {
        let (mut running, start) =
            (Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()), Instant::now());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(
                running.0.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 90,
                "{command:?} did not start"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
