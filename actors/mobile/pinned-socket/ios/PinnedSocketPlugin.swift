import Capacitor
import Foundation

/// The contract of actors/mobile/socket.ts.
@objc(PinnedSocketPlugin)
public class PinnedSocketPlugin: CAPPlugin, CAPBridgedPlugin {
    public let identifier = "PinnedSocketPlugin"
    public let jsName = "PinnedSocket"
    public let pluginMethods: [CAPPluginMethod] = ["open", "send", "close", "closeAll"].map {
        CAPPluginMethod(name: $0, returnType: CAPPluginReturnPromise)
    }
    private let queue = DispatchQueue(label: "tau.socket")
    private var sockets: [String: PinnedSocket] = [:]

    override public func load() {
        // The edge swipe is the system's back on iOS, and Capacitor has no setting for it.
        DispatchQueue.main.async { self.webView?.allowsBackForwardNavigationGestures = true }
    }

    @objc func open(_ call: CAPPluginCall) {
        guard let id = call.getString("id"), let url = URL(string: call.getString("url", "")),
              let timeoutMs = call.getInt("timeoutMs"), let maxBytes = call.getInt("maxBytes")
        else { return call.reject("The address is not valid") }
        queue.async { [self] in
            let socket = PinnedSocket(queue: queue) { [self] fields in
                if fields["type"] == "closed" { sockets[id] = nil }
                notifyListeners("socket", data: fields.merging(["id": id]) { own, _ in own })
            }
            sockets[id] = socket
            socket.open(
                url: url, keyName: call.getString("keyName"), pin: call.getString("pin"),
                timeoutMs: timeoutMs, maxBytes: maxBytes
            )
            call.resolve()
        }
    }

    @objc func send(_ call: CAPPluginCall) {
        queue.async { [self] in
            guard let socket = sockets[call.getString("id", "")], let data = Data(base64Encoded: call.getString("data", ""))
            else { return call.reject("The socket is not open") }
            socket.send(data) { failure in
                if let failure { call.reject(failure) } else { call.resolve() }
            }
        }
    }

    @objc func close(_ call: CAPPluginCall) {
        queue.async { [self] in
            sockets[call.getString("id", "")]?.close()
            call.resolve()
        }
    }

    @objc func closeAll(_ call: CAPPluginCall) {
        queue.async { [self] in
            for socket in Array(sockets.values) { socket.close() }
            call.resolve()
        }
    }
}
