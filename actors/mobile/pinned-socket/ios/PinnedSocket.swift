import CryptoKit
import Foundation
import Network
import Security

/// One WebSocket. It uses Network.framework, because URLSession cannot ask for another server name than the URL's.
/// Every method must be called on `queue`.
final class PinnedSocket {
    private static let lingerSeconds = 2.0

    private let queue: DispatchQueue
    private let emit: ([String: String]) -> Void
    private var connection: NWConnection?
    private var isOpen = false
    private var key: String?
    private var isWrongKey = false

    init(queue: DispatchQueue, emit: @escaping ([String: String]) -> Void) {
        self.queue = queue
        self.emit = emit
    }

    /// With a key name it checks the host's key, and otherwise the system checks the certificate.
    func open(url: URL, keyName: String?, pin: String?, timeoutMs: Int, maxBytes: Int) {
        let tls = NWProtocolTLS.Options()
        if let keyName {
            let options = tls.securityProtocolOptions
            sec_protocol_options_set_tls_server_name(options, keyName)
            // A resumed session would skip the check.
            sec_protocol_options_set_tls_resumption_enabled(options, false)
            sec_protocol_options_set_verify_block(options, { [weak self] _, trust, accept in
                guard let self else { return accept(false) }
                self.key = Self.pin(of: sec_trust_copy_ref(trust).takeRetainedValue())
                self.isWrongKey = self.key == nil || (pin != nil && self.key != pin)
                accept(!self.isWrongKey)
            }, queue)
        }
        let tcp = NWProtocolTCP.Options()
        tcp.noDelay = true
        let webSocket = NWProtocolWebSocket.Options()
        webSocket.autoReplyPing = true
        webSocket.maximumMessageSize = maxBytes
        let parameters = NWParameters(tls: tls, tcp: tcp)
        parameters.defaultProtocolStack.applicationProtocols.insert(webSocket, at: 0)

        let connection = NWConnection(to: .url(url), using: parameters)
        self.connection = connection
        connection.stateUpdateHandler = { [self] state in
            switch state {
            case .ready where keyName != nil && key == nil: end(detail: "The host showed no key")
            case .ready where !isOpen:
                isOpen = true
                emit(["type": "opened", "key": key].compactMapValues { $0 })
                receive()
            case .waiting(let error), .failed(let error):
                if case .tls = error, keyName == nil { return end(problem: "untrusted", detail: error.localizedDescription) }
                end(detail: error.localizedDescription)
            default: break
            }
        }
        connection.start(queue: queue)
        queue.asyncAfter(deadline: .now() + .milliseconds(timeoutMs)) { [self] in
            if !isOpen { end(detail: "The connection timed out") }
        }
    }

    /// Calls `done` with nil once the data has been written, or with the reason why it was not.
    func send(_ data: Data, done: @escaping (String?) -> Void) {
        write(.binary, data, done)
    }

    func close() {
        write(.close, nil) { [self] _ in end() }
        queue.asyncAfter(deadline: .now() + Self.lingerSeconds) { [self] in end() }
    }

    private func write(_ opcode: NWProtocolWebSocket.Opcode, _ data: Data?, _ done: @escaping (String?) -> Void) {
        guard isOpen, let connection else { return done("The socket is not open") }
        // Empty messages only tell the page that the socket is open, which it is.
        if data?.isEmpty == true { return done(nil) }
        let metadata = NWProtocolWebSocket.Metadata(opcode: opcode)
        let context = NWConnection.ContentContext(identifier: "message", metadata: [metadata])
        connection.send(content: data, contentContext: context, completion: .contentProcessed { done($0?.localizedDescription) })
    }

    private func receive() {
        connection?.receiveMessage { [self] data, context, _, error in
            let metadata = context?.protocolMetadata(definition: NWProtocolWebSocket.definition)
            guard connection != nil, error == nil, let frame = metadata as? NWProtocolWebSocket.Metadata else { return end() }
            switch frame.opcode {
            case .binary: emit(["type": "message", "data": (data ?? Data()).base64EncodedString()])
            case .ping, .pong: break
            default: return end()
            }
            receive()
        }
    }

    private func end(problem: String = "unreachable", detail: String = "The connection ended") {
        guard let connection else { return }
        self.connection = nil
        connection.stateUpdateHandler = nil
        connection.cancel()
        emit(isOpen ? ["type": "closed"] : ["type": "closed", "problem": isWrongKey ? "key-changed" : problem, "detail": detail])
    }

    /// The SHA-256 of the first certificate's SubjectPublicKeyInfo, in base64url. A host's key is always on P-256.
    private static func pin(of trust: SecTrust) -> String? {
        guard let key = SecTrustCopyKey(trust),
              let point = SecKeyCopyExternalRepresentation(key, nil) as Data?,
              let parsed = try? P256.Signing.PublicKey(x963Representation: point)
        else { return nil }
        return Data(SHA256.hash(data: parsed.derRepresentation)).base64EncodedString()
            .replacingOccurrences(of: "+", with: "-")
            .replacingOccurrences(of: "/", with: "_")
            .replacingOccurrences(of: "=", with: "")
    }
}
