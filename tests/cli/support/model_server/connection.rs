//! One HTTP/1.1 connection to the scripted model.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::render::{self, Stream};
use super::reply::{Delivery, Kind};
use super::{Received, Reply, State};

const END_OF_BODY: &str = "0\r\n\r\n";

pub fn serve(socket: TcpStream, number: usize, state: &State) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let Some(config) = state.tls.lock().unwrap().clone() else { return converse(socket, number, state) };
    let mut first = [0];
    socket.peek(&mut first)?;
    if first == *b"C" {
        read_head(&mut BufReader::new(&socket))?;
        send(&mut &socket, "HTTP/1.1 200 Connected\r\n\r\n")?;
    }
    converse(rustls::StreamOwned::new(rustls::ServerConnection::new(config).unwrap(), socket), number, state)
}

/// Returns once either side ends the connection.
fn converse(socket: impl Read + Write, connection: usize, state: &State) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let (path, headers) = read_head(&mut socket)?;
        let mut bytes = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        socket.read_exact(&mut bytes)?;
        let (size, body) = (bytes.len(), serde_json::from_slice(&bytes).unwrap_or_default());
        let request = Received { wire: state.wire, path, headers, body, bytes, size, connection };
        let (reply, number) = state.reply_to(&request);
        respond(socket.get_mut(), &reply, &request, number)?;
    }
}

fn read_head(socket: &mut impl BufRead) -> io::Result<(String, BTreeMap<String, String>)> {
    let lines = socket.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let lines = lines.collect::<io::Result<Vec<String>>>()?;
    let path = lines.first().and_then(|line| line.split(' ').nth(1)).ok_or(io::ErrorKind::UnexpectedEof)?;
    let headers = lines[1..].iter().filter_map(|line| line.split_once(':'));
    Ok((path.to_owned(), headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect()))
}

fn respond(socket: &mut impl Write, reply: &Reply, request: &Received, number: usize) -> io::Result<()> {
    let head = |status: u16, own: &str| {
        let given: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("HTTP/1.1 {status} Scripted\r\nTransfer-Encoding: chunked\r\n{own}{given}\r\n")
    };
    let streaming = || head(200, "Content-Type: text/event-stream\r\n");
    let (head, [first, rest, ending]) = match &reply.kind {
        Kind::Model => (streaming(), stages(&render::stream(reply, request, number))),
        Kind::Events(data) => (streaming(), [events(data), String::new(), String::new()]),
        Kind::Raw(status, body) => (head(*status, ""), [chunk(body), String::new(), String::new()]),
        Kind::Error(status, message) => {
            let body = render::error(request.wire, *status, message).to_string();
            (head(*status, "Content-Type: application/json\r\n"), [chunk(&body), String::new(), String::new()])
        }
    };
    // A delivery that leaves the body unfinished returns to wait for a request that never comes.
    match &reply.delivery {
        Delivery::Whole => send(socket, &format!("{head}{first}{rest}{ending}{END_OF_BODY}")),
        Delivery::Cut => {
            send(socket, &format!("{head}{first}{rest}")).and(Err(io::ErrorKind::ConnectionAborted.into()))
        }
        Delivery::EndingEarly => send(socket, &format!("{head}{first}{rest}{END_OF_BODY}")),
        Delivery::NeverClosing => send(socket, &format!("{head}{first}{rest}{ending}")),
        Delivery::Stalled => send(socket, &format!("{head}{first}")),
        Delivery::Silent => Ok(()),
        Delivery::HangingUp => Err(io::ErrorKind::ConnectionAborted.into()),
        Delivery::Pinging => {
            send(socket, &format!("{head}{first}"))?;
            loop {
                std::thread::sleep(Duration::from_millis(20));
                send(socket, &chunk(": still here\n\n"))?;
            }
        }
        Delivery::Held(gate) => {
            send(socket, &format!("{head}{first}"))?;
            gate.wait();
            send(socket, &format!("{rest}{ending}{END_OF_BODY}"))
        }
    }
}

fn stages(stream: &Stream) -> [String; 3] {
    let (first, rest) = stream.content.split_at(stream.first_word.unwrap_or(1));
    [first, rest, &stream.ending].map(events)
}

fn events(data: &[String]) -> String {
    // As the real services do, an event whose data has a type is given that name.
    let name = |data: &str| Some(format!("event: {}\n", data.strip_prefix(r#"{"type":""#)?.split('"').next()?));
    data.iter().map(|data| chunk(&format!("{}data: {data}\n\n", name(data).unwrap_or_default()))).collect()
}

fn chunk(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{:x}\r\n{text}\r\n", text.len()) }
}

fn send(socket: &mut impl Write, text: &str) -> io::Result<()> {
    socket.write_all(text.as_bytes())?;
    socket.flush()
}
