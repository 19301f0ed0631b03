package tau.socket;

import com.getcapacitor.JSObject;
import com.getcapacitor.Plugin;
import com.getcapacitor.PluginCall;
import com.getcapacitor.PluginMethod;
import com.getcapacitor.annotation.CapacitorPlugin;

/** Passes the page's calls on to {@link PinnedSockets}, and its events back. */
@CapacitorPlugin(name = "PinnedSocket")
public class PinnedSocketPlugin extends Plugin {

    private final PinnedSockets sockets = new PinnedSockets((fields) -> {
        JSObject event = new JSObject();
        fields.forEach((name, value) -> event.put(name, value));
        // Capacitor keeps its listeners in a plain map, which it changes on this thread.
        execute(() -> notifyListeners("socket", event));
    });

    @PluginMethod
    public void open(PluginCall call) {
        sockets.open(
            call.getString("id"),
            call.getString("url"),
            call.getString("keyName"),
            call.getString("pin"),
            call.getInt("timeoutMs"),
            call.getInt("maxBytes")
        );
        call.resolve();
    }

    @PluginMethod
    public void send(PluginCall call) {
        sockets.send(call.getString("id"), call.getString("data"), (failure) -> {
            if (failure == null) call.resolve();
            else call.reject(failure);
        });
    }

    @PluginMethod
    public void close(PluginCall call) {
        sockets.close(call.getString("id"));
        call.resolve();
    }

    @PluginMethod
    public void closeAll(PluginCall call) {
        sockets.closeAll();
        call.resolve();
    }

    @Override
    protected void handleOnDestroy() {
        sockets.closeAll();
    }
}
